import { unpack } from "./wire.js";

/** Asks the server for results over a socket: one request in flight, and the latest wish wins. */
export class Previews {
  /** @type {WebSocket | null} */
  socket = null;
  wanted = false;
  /** The grid that the request in flight said it held. @type {{grid?: Grid} | null} */
  inFlight = null;
  outdated = false;
  /** The socket has closed, and has not opened again. */
  lost = false;
  delay = 500;

  /**
   * @param {string} path
   * @param {() => {grid?: Grid}} ask what to request, when its turn comes
   * @param {{answered(reply: Result | {error: string}, outdated: boolean): void, switched(): void}} listeners
   *   `switched` is called when `lost` changes
   * @param {AbortSignal} signal
   */
  constructor(path, ask, listeners, signal) {
    this.address = new URL(path, location.href).href.replace(/^http/, "ws");
    this.ask = ask;
    this.listeners = listeners;
    this.signal = signal;
    signal.addEventListener("abort", () => this.socket?.close());
    this.#connect();
  }

  get open() {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  request() {
    this.wanted = true;
    if (this.inFlight || !this.open) return;
    const { grid, ...rest } = this.ask();
    [this.wanted, this.outdated, this.inFlight] = [false, false, { grid }];
    this.socket?.send(JSON.stringify({ ...rest, grid: grid?.key }));
  }

  /** Asks no more, because the scene has moved on or its result has come another way. */
  cancel() {
    [this.wanted, this.outdated] = [false, true];
  }

  /** @param {boolean} lost */
  #note(lost) {
    if (lost === this.lost || this.signal.aborted) return;
    this.lost = lost;
    this.listeners.switched();
  }

  #connect() {
    if (this.signal.aborted) return;
    this.socket = new WebSocket(this.address);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => {
      this.delay = 500;
      this.#note(false);
      if (this.wanted) this.request();
    };
    this.socket.onmessage = ({ data }) => {
      const reply = unpack(data);
      if (!reply.board) reply.grid ??= this.inFlight?.grid;
      this.inFlight = null;
      if (!reply.waiting) this.listeners.answered(reply, this.outdated);
      if (this.wanted || (reply.waiting && !this.outdated)) this.request();
    };
    this.socket.onclose = () => {
      this.wanted ||= this.inFlight !== null && !this.outdated;
      this.inFlight = null;
      this.#note(true);
      setTimeout(() => this.#connect(), this.delay);
      this.delay = Math.min(2 * this.delay, 10_000);
    };
  }
}
