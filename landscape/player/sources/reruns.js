// A channel to Python through Streamlit's reruns. landscape/ui/reruns.py is the other side.

import { randomName } from "../dom.js";
import { unpack } from "./wire.js";

export class Reruns {
  #mail = {
    ...{ player: randomName(), connection: "", tick: 0, received: 0 },
    /** Those that Python may not have yet, with their numbers. */
    messages: /** @type {[number, string][]} */ ([]),
  };
  #count = 0;

  /**
   * @param {import("./server.js").Server} server
   * @param {(mail: object) => void} rerun
   */
  constructor(server, rerun) {
    this.server = server;
    this.rerun = rerun;
  }

  /** With no connection it is dropped, since all that is pending goes out when one opens. @param {string} message */
  send(message) {
    if (!this.#mail.connection) return;
    this.#mail.messages.push([++this.#count, message]);
    this.#ask();
  }

  #ask() {
    this.#mail.tick++;
    this.rerun(structuredClone(this.#mail));
  }

  /** Takes what a run of the script has brought. @param {Delivery | null} delivery */
  take(delivery) {
    const [mail, { player }] = [this.#mail, this.server.shell];
    if (delivery?.player !== mail.player) return this.#ask();
    if (delivery.connection !== mail.connection) {
      Object.assign(mail, { connection: delivery.connection, received: 0, messages: [] });
      this.server.opened();
    }
    mail.messages = mail.messages.filter(([number]) => number > delivery.applied);
    for (const message of delivery.messages.slice(mail.received - delivery.before)) {
      mail.received++;
      this.server.received(unpack(message));
    }
    const awaited = player.edits.pending.length || !player.progress.done || player.exporting;
    if (awaited && delivery.tick === mail.tick) this.#ask();
  }
}
