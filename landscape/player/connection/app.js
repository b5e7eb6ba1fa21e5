// Joins the one player to the app: to Streamlit's pages, the address bar, and the server's socket.

import { CATALOGUES } from "../catalogues.js";
import { download, h } from "../dom.js";
import { language, startLanguage, tr, withLanguage, withStorage } from "../language.js";
import { Player } from "../player.js";
import { LectureEditor } from "../slides/lecture-editor.js";
import { writeAddress } from "../slides/screen.js";
import { Socket } from "./socket.js";

/** @typedef {{page: string, root: string, site: string | null}} Mounting */

const SAVED = "landscape";
const TABLE = "landscape.table";

startLanguage(CATALOGUES);

/** @type {App | undefined} */
let app;
const sidebar = h("div", { class: "sidebar" });

// The player moves between the pages by itself, at once. Streamlit knows only the first, and would
// put that back in the address bar whenever it reconnects.
const pushState = history.pushState.bind(history);
history.pushState = () => {};

/** Streamlit calls this on each of its runs. @param {{parentElement: HTMLElement, data: Mounting}} part */
export function mount({ parentElement, data }) {
  app ??= new App(data);
  if (app.player.element.parentNode !== parentElement) parentElement.append(app.player.element);
  app.changed();
}

/** @param {{parentElement: HTMLElement}} part */
export function mountSidebar({ parentElement }) {
  if (sidebar.parentNode !== parentElement) parentElement.append(sidebar);
}

/** @implements {Source} */
export class App {
  online = true;
  sharing = this;
  player = new Player(this);
  page = "";
  /** The page that the server's last state was for. */
  shownPage = "";
  /** The visitor's table, which a new connection needs again. @type {{name: string} | null} */
  table = null;
  /** Takes the file that is being exported, or nothing if that fails. @type {((file?: Blob) => void) | null} */
  #taker = null;
  saved = "";

  /** @param {Mounting} mounting */
  constructor({ page, root, site }) {
    this.root = root;
    this.site = site;
    withStorage(() => {
      this.saved = sessionStorage.getItem(SAVED) ?? "";
      this.table = JSON.parse(sessionStorage.getItem(TABLE) ?? "null");
    });
    this.lecture = new LectureEditor(this);
    this.socket = new Socket(`${root}/socket`, this);
    sidebar.append(
      this.player.navigation.element,
      this.player.sidebar.element,
      this.lecture.element,
    );
    /** @param {Event} event */
    const moved = (event) => {
      event.stopImmediatePropagation();
      this.#enter();
    };
    addEventListener("popstate", moved, true);
    history.replaceState(history.state, "", this.#addressOf(page) + location.search);
    this.#enter();
  }

  /** @param {string} page */
  #addressOf(page) {
    return this.root.replace(/stage$/, page === "race" ? "" : page);
  }

  /** The link owns the scene, on every entry to a page. */
  #enter() {
    this.lecture.keepAll();
    this.page = location.pathname.slice(this.#addressOf("race").length) || "race";
    const query = new URLSearchParams(location.search);
    for (const name of ["mode", "controls", "language"]) query.delete(name);
    this.player.edits.held.clear();
    if (this.page === "lecture") this.lecture.enter(Math.trunc(Number(query.get("step"))));
    else this.player.commit("open", { page: this.page, query: String(query) });
  }

  /** @param {number} by */
  turn(by) {
    if (this.page === "lecture") this.lecture.turn(by);
    return this.page === "lecture";
  }

  /** A request that is no edit, and that a break may lose. @type {(path: string, value: unknown) => void} */
  tell(path, value) {
    this.socket.send([{ number: 0, path, value, dragged: false }]);
  }

  /** @type {NonNullable<Source["linkTo"]>} */
  linkTo(page, name) {
    const query = withLanguage(name ? `${page === "lessons" ? "lesson" : "example"}=${name}` : "");
    return this.#addressOf(page) + (query && `?${query}`);
  }

  /** @param {string} address */
  go(address) {
    // A second click on the page that is open would only lose its place.
    const again =
      !/[?&](lesson|example)=/.test(address) &&
      new URL(address, location.href).pathname === location.pathname;
    if (!again) {
      pushState(null, "", address);
      this.#enter();
    }
    document.querySelector("[data-testid=stMain]")?.scrollTo(0, 0);
    // On a phone the sidebar covers the page.
    const close = document.querySelector("[data-testid=stSidebarCollapseButton] button");
    const open = !document.querySelector("[data-testid=stExpandSidebarButton]");
    if (innerWidth < 768 && open && close instanceof HTMLElement) close.click();
  }

  /** @param {string} name */
  thumbnail(name) {
    return new URL(`../thumbnails/${name}`, import.meta.url).href;
  }

  get entering() {
    return this.player.edits.pending.some(({ path }) => path === "open");
  }

  /** @param {Patch[]} patches */
  send(patches) {
    for (const { path, value } of patches) {
      if (path === "export" && !value?.taken) this.#hand();
      if (path !== "table") continue;
      this.table = value;
      // A large one does not fit, and then lasts until a reload.
      withStorage(() => sessionStorage.removeItem(TABLE));
      withStorage(() => sessionStorage.setItem(TABLE, JSON.stringify(value)));
    }
    this.socket.send(patches);
  }

  /** The server keeps nothing from one connection to the next, so it is told where things stood. */
  opened() {
    const { state, edits, query } = this.player;
    /** @type {(path: string, value: unknown) => Patch} */
    const again = (path, value) => ({
      number: state.acknowledged ?? 0,
      path,
      value,
      dragged: false,
    });
    const before = [again("language", language), again("restore", this.saved)];
    if (this.table) before.push(again("table", this.table));
    if (this.shownPage) {
      const slide = this.shownPage === "lecture" ? this.lecture.excerpt : null;
      before.push(
        again("open", { page: this.shownPage, query, slide }),
        again("resume", state.scene),
      );
    }
    this.online = true;
    this.lecture.list.asked = "";
    edits.takeUnsent();
    this.socket.send([...before, ...edits.pending]);
  }

  closed() {
    const broken = this.player.exporting;
    this.online = false;
    this.player.exporting = null;
    this.player.refresh();
    if (broken) this.player.stage?.warn(tr("The connection broke, so nothing was exported."));
    this.#hand();
  }

  /** @param {Message} message */
  received(message) {
    const { state, download: file, thumbnail } = message;
    if (thumbnail) this.lecture.list.receive(thumbnail);
    this.player.receive(message);
    if (state && this.player.stage && !this.entering) this.shownPage = this.page;
    if (state?.saved) {
      this.saved = state.saved;
      withStorage(() => sessionStorage.setItem(SAVED, this.saved));
    }
    if (state?.added) this.lecture.add(JSON.parse(state.added));
    if (state?.notice) this.#hand();
    if (!file) return;
    const blob = new Blob([file.data], { type: file.mime });
    if (this.#taker) this.#hand(blob);
    else download(file.name, blob);
  }

  /** @param {Blob} [file] */
  #hand(file) {
    this.#taker?.(file);
    this.#taker = null;
  }

  /** @type {Sharing["exported"]} */
  exported(request) {
    this.#hand();
    this.player.commit("export", { ...request, taken: true });
    return new Promise((resolve, reject) => {
      this.#taker = (file) => (file ? resolve(file) : reject(new Error("nothing was exported")));
    });
  }

  /** @type {Sharing["collect"]} */
  collect(slide) {
    this.lecture.add({ slides: [slide] });
  }

  languageChanged() {
    this.player.commit("language", language);
  }

  changed() {
    this.lecture.follow();
    if (this.player.stage && !this.entering) writeAddress(this.player.query);
  }

  /** @param {string} name */
  pageAddress(name) {
    return this.#addressOf(name);
  }

  /** On the static site, if there is one and it can show this scene. */
  shared() {
    const { state, link, query } = this.player;
    const unedited = JSON.stringify(this.player.scene()) === JSON.stringify(state.slide?.scene);
    const whole = this.page === "gallery" || (this.page === "lessons" && unedited);
    const [name, there] = whole
      ? [this.page, `${this.page}.html`]
      : [state.layout.name, state.onTheSite];
    const page =
      this.site && there !== null
        ? this.site + there
        : new URL(this.pageAddress(name), location.href).href;
    const address = `${page}?${withLanguage(whole ? query : link)}`.replace(/\?$/, "");
    return { address, image: `${this.root}/code?${new URLSearchParams({ address })}` };
  }
}
