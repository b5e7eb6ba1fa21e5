// Joins the one player to the app: to Streamlit's pages, the address bar, and the server's socket.

import { CATALOGUES } from "../catalogues.js";
import { h } from "../dom.js";
import { language, startLanguage, withLanguage, withStorage } from "../language.js";
import { Player } from "../player.js";
import { writeAddress } from "../slides/screen.js";
import { Socket } from "./socket.js";

/** @typedef {{page: string, root: string, site: string | null, language: string}} Mounting */

const SAVED = "landscape";
/** The static site's pages, by the app's. */
const ON_THE_SITE = new Map([
  ["race", ""],
  ["saddles", "saddles.html"],
  ["update", "update.html"],
]);

startLanguage(CATALOGUES);

/** @type {App | undefined} */
let app;
const sidebar = h("div");

/**
 * Streamlit calls this on each of its runs.
 * @param {{parentElement: HTMLElement, data: Mounting, setStateValue(name: string, value: string): void}} part
 */
export function mount({ parentElement, data, setStateValue }) {
  app ??= new App(data);
  app.tellStreamlit = () => data.language === language || setStateValue("language", language);
  app.tellStreamlit();
  if (app.player.element.parentNode !== parentElement) parentElement.append(app.player.element);
  if (data.page === app.page) app.changed();
  else app.enter(data.page);
}

/** @param {{parentElement: HTMLElement}} part */
export function mountSidebar({ parentElement }) {
  if (sidebar.parentNode !== parentElement) parentElement.append(sidebar);
}

/** @implements {Source} */
class App {
  online = true;
  player = new Player(this);
  page = "";
  path = "";
  /** The page that the server's last state was for. */
  shownPage = "";
  /** The patch that sent the visitor's table, which a new connection needs again. @type {Patch | undefined} */
  table = undefined;
  saved = "";
  /** Has the navigation drawn again, if it is in another language. @type {() => void} */
  tellStreamlit = () => {};

  /** @param {Mounting} mounting */
  constructor({ root, site }) {
    this.root = root;
    this.site = site;
    withStorage(() => {
      this.saved = sessionStorage.getItem(SAVED) ?? "";
    });
    this.socket = new Socket(`${root}/socket`, this);
    sidebar.append(this.player.sidebar.element);
    // Back to another page makes Streamlit run. Back within one page does not.
    addEventListener("popstate", () => location.pathname === this.path && this.enter(this.page));
  }

  /** The link owns the scene, on every entry to a page. @param {string} page */
  enter(page) {
    [this.page, this.path] = [page, location.pathname];
    const query = new URLSearchParams(location.search);
    for (const name of ["mode", "controls", "language"]) query.delete(name);
    this.player.edits.held.clear();
    this.player.commit("open", { page, query: String(query) });
  }

  get #entering() {
    return this.player.edits.pending.some(({ path }) => path === "open");
  }

  /** @param {Patch[]} patches */
  send(patches) {
    this.table = patches.findLast(({ path }) => path === "table") ?? this.table;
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
    if (this.table) before.push(again("table", this.table.value));
    if (this.shownPage) {
      before.push(again("open", { page: this.shownPage, query }), again("resume", state.scene));
    }
    this.online = true;
    edits.takeUnsent();
    this.socket.send([...before, ...edits.pending]);
  }

  closed() {
    this.online = false;
    this.player.refresh();
  }

  /** @param {Message} message */
  received(message) {
    const { state, download } = message;
    this.player.receive(message);
    if (state && this.player.stage && !this.#entering) this.shownPage = this.page;
    if (state?.saved) {
      this.saved = state.saved;
      withStorage(() => sessionStorage.setItem(SAVED, this.saved));
    }
    window.onbeforeunload = this.player.state.hasLecture ? (event) => event.preventDefault() : null;
    if (!download) return;
    const href = URL.createObjectURL(new Blob([download.data], { type: download.mime }));
    h("a", { href, download: download.name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  languageChanged() {
    this.player.commit("language", language);
    this.tellStreamlit();
  }

  changed() {
    // Streamlit changes the path first, and says so later.
    const here = location.pathname === this.path && !this.#entering;
    if (here && this.player.stage) writeAddress(this.player.query);
  }

  /** @param {string} name */
  pageAddress(name) {
    return name === "race" ? "./" : name;
  }

  /** On the static site, if there is one and it can show this scene. */
  shared() {
    const { state, link, query } = this.player;
    const [scene, { name }] = [this.player.scene(), state.layout];
    const unedited = JSON.stringify(scene) === JSON.stringify(state.slide?.scene);
    const lesson = this.page === "lessons" && unedited;
    const needsApp = scene.formula || (scene.seed && (scene.noise || scene.particles));
    const there = lesson ? "lessons.html" : needsApp ? undefined : ON_THE_SITE.get(name);
    const page =
      this.site && there !== undefined
        ? this.site + there
        : new URL(lesson ? "lessons" : this.pageAddress(name), location.href).href;
    const address = `${page}?${withLanguage(lesson ? query : link)}`;
    return { address, image: `${this.root}/code?${new URLSearchParams({ address })}` };
  }
}
