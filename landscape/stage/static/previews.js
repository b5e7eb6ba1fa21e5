import { unpack } from "./wire.js";

/** A hand that has been still this long has paused. */
const PAUSE_MS = 250;

/** Asks the server for races over a socket: one request in flight, and the latest wish wins. */
export class Previews {
  /** @type {WebSocket | null} */
  socket = null;
  wanted = false;
  moving = true;
  /** The terrain that the request in flight said it held. @type {{terrain: Terrain} | null} */
  inFlight = null;
  outdated = false;
  delay = 500;
  pause = 0;
  sentAt = 0;
  pace = 0;

  /**
   * @param {string} path
   * @param {(moving: boolean) => {terrain: Terrain}} ask what to request, when its turn comes
   * @param {(reply: Result | {error: string}) => void} answered
   * @param {AbortSignal} signal
   */
  constructor(path, ask, answered, signal) {
    this.address = new URL(path, location.href).href.replace(/^http/, "ws");
    this.ask = ask;
    this.answered = answered;
    this.signal = signal;
    signal.addEventListener("abort", () => this.socket?.close());
    this.#connect();
  }

  get open() {
    return this.socket?.readyState === WebSocket.OPEN;
  }

  /** @param {boolean} moving whether a crowded server may set a pace and leave the verdicts out */
  request(moving = this.moving) {
    clearTimeout(this.pause);
    [this.wanted, this.moving] = [true, moving];
    if (this.inFlight || !this.open) return;
    const early = this.sentAt + this.pace - performance.now();
    if (moving && early > 0) {
      this.pause = window.setTimeout(() => this.request(), early);
      return;
    }
    this.sentAt = performance.now();
    const { terrain, ...rest } = this.ask(moving);
    [this.wanted, this.outdated, this.inFlight] = [false, false, { terrain }];
    this.socket?.send(JSON.stringify({ ...rest, moving, terrain: terrain?.key }));
  }

  /** Forgets what was asked, because something newer has come another way. */
  cancel() {
    clearTimeout(this.pause);
    [this.wanted, this.outdated] = [false, true];
  }

  #connect() {
    if (this.signal.aborted) return;
    this.socket = new WebSocket(this.address);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = () => {
      this.delay = 500;
      if (this.wanted) this.request();
    };
    this.socket.onmessage = ({ data }) => {
      const reply = unpack(data);
      if (!reply.board) reply.terrain ??= this.inFlight?.terrain;
      [this.inFlight, this.pace] = [null, reply.pace ?? 0];
      if (!this.outdated && !reply.waiting) this.answered(reply);
      if (this.wanted) this.request();
      else if (!this.outdated && (reply.waiting || reply.pace)) {
        this.pause = window.setTimeout(
          () => this.request(false),
          reply.waiting ? 0 : PAUSE_MS + this.pace,
        );
      }
    };
    this.socket.onclose = () => {
      this.wanted ||= this.inFlight !== null;
      this.inFlight = null;
      setTimeout(() => this.#connect(), this.delay);
      this.delay = Math.min(2 * this.delay, 10_000);
    };
  }
}
