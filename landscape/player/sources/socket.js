import { unpack } from "./wire.js";

/** One socket for as long as the tab is open. When it breaks, it is opened again. */
export class Socket {
  /** @type {WebSocket | null} */
  #socket = null;
  #delay = 250;

  /**
   * @param {string} path
   * @param {import("./server.js").Server} listeners
   */
  constructor(path, listeners) {
    this.address = new URL(path, location.href).href.replace(/^http/, "ws");
    this.listeners = listeners;
    this.#connect();
  }

  /** While it is closed it is dropped, since all that is pending goes out when it opens. @param {string} message */
  send(message) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(message);
  }

  #connect() {
    this.#socket = new WebSocket(this.address);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onopen = () => this.listeners.opened();
    this.#socket.onmessage = ({ data }) => {
      this.#delay = 250;
      this.listeners.received(unpack(data));
    };
    this.#socket.onclose = () => {
      this.listeners.closed();
      setTimeout(() => this.#connect(), this.#delay);
      this.#delay = Math.min(2 * this.#delay, 4000);
    };
  }
}
