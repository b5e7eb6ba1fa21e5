// Joins the one player to the app: to Streamlit's pages, the address bar, and the server's socket.

import { CATALOGUES } from "../catalogues.js";
import { h } from "../dom.js";
import { language, startLanguage, withLanguage, withStorage } from "../language.js";
import { Player } from "../player.js";
import { isTyped } from "../rules.js";
import { writeAddress } from "../slides/screen.js";
import { Socket } from "./socket.js";

/** @typedef {{page: string, root: string, site: string | null}} Mounting */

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
class App {
  online = true;
  player = new Player(this);
  page = "";
  /** The page that the server's last state was for. */
  shownPage = "";
  /** The patch that sent the visitor's table, which a new connection needs again. @type {Patch | undefined} */
  table = undefined;
  saved = "";

  /** @param {Mounting} mounting */
  constructor({ page, root, site }) {
    this.root = root;
    this.site = site;
    withStorage(() => {
      this.saved = sessionStorage.getItem(SAVED) ?? "";
    });
    this.socket = new Socket(`${root}/socket`, this);
    sidebar.append(this.player.navigation.element, this.player.sidebar.element);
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
    this.page = location.pathname.slice(this.#addressOf("race").length) || "race";
    const query = new URLSearchParams(location.search);
    for (const name of ["mode", "controls", "language"]) query.delete(name);
    this.player.edits.held.clear();
    this.player.commit("open", { page: this.page, query: String(query) });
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
  }

  changed() {
    if (this.player.stage && !this.#entering) writeAddress(this.player.query);
  }

  /** @param {string} name */
  pageAddress(name) {
    return this.#addressOf(name);
  }

  /** On the static site, if there is one and it can show this scene. */
  shared() {
    const { state, link, query } = this.player;
    const [scene, { name }] = [this.player.scene(), state.layout];
    const unedited = JSON.stringify(scene) === JSON.stringify(state.slide?.scene);
    const lesson = this.page === "lessons" && unedited;
    const typed = scene.formula || scene.runs?.some(({ rule }) => isTyped(rule));
    const needsApp = typed || (scene.seed && (scene.noise || scene.particles));
    const there = lesson ? "lessons.html" : needsApp ? undefined : ON_THE_SITE.get(name);
    const page =
      this.site && there !== undefined
        ? this.site + there
        : new URL(lesson ? "lessons" : this.pageAddress(name), location.href).href;
    const address = `${page}?${withLanguage(lesson ? query : link)}`;
    return { address, image: `${this.root}/code?${new URLSearchParams({ address })}` };
  }
}
