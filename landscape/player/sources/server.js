// The source of a player that Python answers, over a channel that may break and come back.

import { download } from "../dom.js";
import { tr, withStorage } from "../language.js";

const TABLE = "landscape.table";

/** @implements {Source} */
export class Server {
  online = true;
  computes = true;
  /** The visitor's table, which a new connection needs again. @type {SentFile | null} */
  table = null;
  /** Takes the file that is being exported, or nothing if that fails. @type {((file?: Blob) => void) | null} */
  #taker = null;
  #reporting = 0;

  /**
   * @param {Shell} shell
   * @param {(server: Server) => {send(message: string): void}} connect
   */
  constructor(shell, connect) {
    this.shell = shell;
    this.storage = shell.host.app && withStorage(() => sessionStorage);
    this.table = JSON.parse(withStorage(() => this.storage?.getItem(TABLE)) ?? "null");
    this.channel = connect(this);
  }

  /** @param {PlayerRequest[]} requests */
  send(requests) {
    for (const request of requests) {
      if (request.kind === "cancel" || (request.kind === "export" && !request.taken)) this.#hand();
      if (request.kind !== "upload") continue;
      this.table = request.file;
      // A large one does not fit, and then lasts until a reload.
      withStorage(() => this.storage?.removeItem(TABLE));
      withStorage(() => this.storage?.setItem(TABLE, JSON.stringify(request.file)));
    }
    this.channel.send(JSON.stringify(requests));
  }

  /** The server keeps nothing from one connection to the next, so it is told where things stood. */
  opened() {
    const { state, edits } = this.shell.player;
    const { layout, scene, idle, acknowledged: number } = state;
    const before = [
      ...(this.table ? [{ kind: "upload", file: this.table }] : []),
      ...(layout ? [{ kind: "open", page: layout.name, scene, idle, number, restart: false }] : []),
    ];
    this.online = true;
    edits.takeUnsent();
    const requests = [...before, ...edits.pending];
    if (requests.length) this.channel.send(JSON.stringify(requests));
    this.shell.lecture?.connected();
  }

  closed() {
    const { player } = this.shell;
    const broken = player.exporting;
    this.online = false;
    player.exporting = null;
    player.refresh();
    if (broken) player.stage?.warn(tr("The connection broke, so nothing was exported."));
    this.#hand();
  }

  /** @param {Message} message */
  received(message) {
    const { state, progress, download: file, warming } = message;
    if (warming !== undefined) return this.#reportActivity(warming);
    // After a fault the state is still the last scene's, which must not stand in for the next.
    if (state && progress?.failure && this.shell.entering) this.shell.stay();
    this.shell.player.receive(message);
    this.shell.lecture?.received(message);
    if (state?.notice) this.#hand();
    if (!file) return;
    const blob = new Blob([file.data], { type: file.mime });
    if (this.#taker) this.#hand(blob);
    else download(file.name, blob);
  }

  /** The server's warm-up gives way to drags and playback, which send it nothing. @param {boolean} on */
  #reportActivity(on) {
    clearInterval(this.#reporting);
    let last = "";
    const report = () => {
      const { step, link } = this.shell.player.stage?.root.dataset ?? {};
      if (last !== `${step} ${link}` && this.online) this.channel.send("active");
      last = `${step} ${link}`;
    };
    if (on) this.#reporting = window.setInterval(report, 1000);
  }

  /** Gives the next exported file to the caller, and does not download it. @returns {Promise<Blob>} */
  takeExport() {
    this.#hand();
    return new Promise((resolve, reject) => {
      this.#taker = (file) => (file ? resolve(file) : reject(new Error("nothing was exported")));
    });
  }

  /** @param {Blob} [file] */
  #hand(file) {
    this.#taker?.(file);
    this.#taker = null;
  }
}
