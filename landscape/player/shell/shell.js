// The shell decides what the player shows: a page's scene, a slide or the gallery. Every host has
// this one, and its source only answers scenes.

import { changes, h } from "../dom.js";
import { language, tr, withLanguage } from "../language.js";
import { Player } from "../player.js";
import {
  briefLink,
  changesTo,
  DISPLAY,
  differences,
  fieldsOf,
  subjectOf,
  writeLink,
} from "../scene/links.js";
import { load } from "../sources/stored.js";
import { pushAddress, writeAddress } from "./address.js";
import { Answers, isExercise } from "./answers.js";
import { obey } from "./commands.js";
import { changesFor, noticeOf, positionIn, slideAt, slideState, turned } from "./decks.js";
import { LectureEditor } from "./lecture-editor.js";
import { Navigation } from "./navigation.js";
import { readSlideField, slideField } from "./slide-links.js";
import { Visited } from "./visited.js";

/** The pages that show decks of slides. */
const SHELVES = ["lessons", "exercises", "lectures", "examples", "slides"];
/** The stage needs a scene even where it shows none. */
const NOTHING = { page: "race", idle: true };

/** @typedef {import("./decks.js").Position} Position */

export class Shell {
  /** The page in the address. */
  page = "";
  /** What is shown around the scene. @type {Place} */
  place = {};
  /** The places whose scenes have been asked for and have not come yet. @type {{number: number, place: Place}[]} */
  #opening = [];
  /** The slide that was last asked for, so that quick presses all count. @type {Position | undefined} */
  #position;
  /** Work that must load something first runs in order, and is dropped when a page is entered. */
  #queue = { last: Promise.resolve(), length: 0 };
  /** Repeats what was last asked for, if that failed. @type {(() => void) | null} */
  retry = null;
  #again = () => {};
  answers = new Answers(() => this.#followOtherTab());
  #work = changes();
  /** A link has just been followed, so its slide opens as the link says, and unanswered. */
  #followed =
    Reflect.get(performance.getEntriesByType("navigation")[0] ?? {}, "type") === "navigate";

  /** @param {Host} host */
  constructor(host) {
    this.host = host;
    this.player = new Player(this);
    this.source = host.connect(this);
    this.navigation = new Navigation(this);
    this.lecture = host.app && new LectureEditor(this, host.app.routes);
    const home = host.addressOf?.("race");
    this.visited = new Visited(home ? `landscape.visited ${new URL(home, location.href)}` : "");
    this.sidebar = h("div", { class: "sidebar" }, this.navigation.element);
    if (host.embedded) return;
    this.sidebar.append(this.player.sidebar.element, this.lecture?.element ?? "");
    addEventListener("popstate", () => this.enter());
  }

  /** Whether another scene is on its way. */
  get entering() {
    return this.#opening.length > 0 || this.#queue.length > 0;
  }

  /** The query that opens what is shown. */
  get query() {
    const [{ player }, { gallery, slide }] = [this, this.place];
    if (gallery) return player.stage?.gallery.query ?? "";
    if (slide?.linked) return this.linkWithSlide;
    if (slide?.position) return [slide.address, this.#changes].filter(Boolean).join("&");
    return slide?.address ?? player.link;
  }

  /** The scene's link, with the slide's words and question in it. */
  get linkWithSlide() {
    const { link, state } = this.player;
    return state.slide ? `${link}&${slideField(state.slide, this.player.scene())}` : link;
  }

  /** What the visitor has changed of the slide's scene. */
  get #changes() {
    const { state, edits } = this.player;
    return state.slide ? changesTo(edits.committed, state.slide.scene) : "";
  }

  /** Shows what the address names. */
  enter() {
    this.lecture?.keepAll();
    const [page, query] = [this.host.page(), new URLSearchParams(location.search)];
    for (const name of ["mode", "controls", "language"]) query.delete(name);
    const subject = this.host.pages?.find(({ name }) => name === page)?.subject;
    [this.page, this.#position] = [page, undefined];
    this.#queue = { last: Promise.resolve(), length: 0 };
    const field = query.get("slide");
    query.delete("slide");
    if (subject && field) this.#showLinkedSlide({ page, link: String(query) }, field);
    else if (subject) {
      const link = String(query) || this.visited.onPage(page, subject);
      this.open({ page, link }, { unchosen: !link });
    } else if (page === "lecture") this.lecture?.enter(Math.trunc(Number(query.get("step"))));
    else if (page === "gallery")
      this.#later(
        async () => ({ gallery: await this.#cards() }),
        (place) => this.open(NOTHING, place),
      );
    else if (SHELVES.includes(page)) {
      const asked = String(query) ? query : new URLSearchParams(this.visited.onPage(page, page));
      this.#showSlide(async () => positionIn((await this.#library()).shelves[page], asked));
    } else this.open(NOTHING, { hidden: true });
    this.navigation.show();
  }

  /** Asks for a scene, and shows it in its place once it has come. @type {(request: OpenRequest, place?: Place) => void} */
  open(request, place = {}) {
    this.player.edits.held.clear();
    this.#opening.push({ number: this.player.request({ kind: "open", ...request }), place });
    [this.retry, this.#again] = [null, () => this.open(request, place)];
  }

  /** @type {(request: OpenRequest, field: string) => void} */
  #showLinkedSlide(request, field) {
    try {
      const deck = { title: "", language: "en", slides: [readSlideField(field)] };
      const idle = deck.slides[0].text_only;
      this.open({ ...request, idle }, { slide: { deck, index: 0, linked: true } });
    } catch {
      this.open(request, {
        notice: tr("This link's slide is damaged, so only its scene is shown."),
      });
    }
  }

  /** Shows a scene with all its page's controls, or only these. @type {(request: OpenRequest, controls: string[] | null) => void} */
  showScene(request, controls) {
    const slides = [/** @type {DeckSlide} */ ({ controls })];
    this.page = request.page;
    const slide = { deck: { title: "", language: "en", slides }, index: 0 };
    this.open(request, controls ? { slide } : {});
  }

  /** Replaces the scene by a choice of the visitor's, which Back takes back. @param {Partial<OpenRequest>} choice */
  choose(choice) {
    const { player, place, host } = this;
    player.stage?.viewpoint.save();
    const { name, stays } = player.state.layout;
    const keep = Object.entries(player.scene()).filter(([field]) => stays.includes(field));
    this.changed();
    // On a slide of the lecture, Undo takes it back.
    if (!host.embedded && !place.slide) pushAddress();
    this.open({ page: name, keep: Object.fromEntries(keep), ...choice }, { slide: place.slide });
  }

  /** @param {string} name */
  chooseDeck(name) {
    const shelf = this.#position?.shelf;
    if (!shelf) return;
    pushAddress();
    this.#showSlide(async () => positionIn(shelf, new URLSearchParams({ [shelf.field]: name })));
    this.host.chosen?.();
  }

  /** @param {number} by */
  turn(by) {
    if (this.page === "lecture") return this.lecture?.turn(by);
    this.#showSlide(async () => this.#position && turned(this.#position, by));
  }

  /** Goes to another slide of the open deck. @param {number} index */
  showSlide(index) {
    this.#showSlide(async () => this.#position && { ...this.#position, index });
    this.host.chosen?.();
  }

  get canReset() {
    const { position, linked, editable } = this.place.slide ?? {};
    return Boolean(position || linked || editable);
  }

  /** Takes back the visitor's changes to the slide, and asks its question again. */
  resetSlide() {
    const { slide, scene } = this.place;
    if (!slide) return;
    const [{ deck, index }, page] = [slide, this.player.state.layout.name];
    const own = deck.slides[index];
    this.answers.keep(own, index, {});
    const request = {
      page,
      scene: own.scene ?? scene,
      recording: own.recording,
      idle: own.text_only,
    };
    const link = slide.linked && scene ? briefLink(scene, this.player.state.layout) : undefined;
    this.open({ ...request, link }, { slide: { ...slide, guess: undefined } });
  }

  /** @param {() => Promise<Position | undefined>} find */
  #showSlide(find) {
    const loaded = async () => {
      const found = await find();
      const slide = found && (await slideAt(found, Boolean(this.host.app)));
      return slide && { slide, notice: noticeOf(found, slide.index), query: found.query };
    };
    this.#later(loaded, (found) => {
      if (!found) return;
      const { slide, notice, query } = found;
      const [{ deck, index, position }, own] = [slide, slide.deck.slides[slide.index]];
      const work = this.#followed && !isExercise(own) ? {} : this.answers.of(own, index);
      const { page, scene, recording } = own;
      [this.#position, this.#followed] = [position, false];
      const request = {
        page,
        scene,
        recording,
        idle: own.text_only,
        changes: changesFor(own, query, work),
      };
      this.open(request, { slide: { ...slide, guess: work.guess }, notice });
      this.prepare(deck.slides[index + 1]);
    });
  }

  /** Lets the server start on the next slide. @param {{page: string, scene: Scene, text_only?: boolean}} [slide] */
  prepare(slide) {
    if (slide && !slide.text_only && this.source.computes)
      this.player.request({ kind: "prepare", page: slide.page, scene: slide.scene });
  }

  /**
   * @template T
   * @param {() => Promise<T>} loading
   * @param {(loaded: T) => void} then
   */
  #later(loading, then) {
    const queue = this.#queue;
    queue.length++;
    queue.last = queue.last.then(loading).then(
      (loaded) => {
        queue.length--;
        if (queue === this.#queue) then(loaded);
      },
      (error) => {
        queue.length--;
        if (queue === this.#queue) this.failed(error, () => this.#later(loading, then));
      },
    );
  }

  /** What was asked for will not come, so the last place stays. */
  stay(retry = this.#again) {
    [this.#opening, this.#position, this.retry] = [[], this.place.slide?.position, retry];
  }

  /** Stays, and says why. @param {Error} error */
  failed(error, retry = this.#again) {
    this.stay(retry);
    this.player.fail(error.message);
  }

  /** @returns {Promise<Library>} */
  async #library() {
    return this.host.library ?? load("library");
  }

  /** @returns {Promise<Card[]>} */
  async #cards() {
    return load((await this.#library()).galleries[language]);
  }

  /** Adds to a state from the source what is shown around its scene. @type {(state: PageState) => StageState} */
  framed(state) {
    const arrived = this.#opening.findLast(({ number }) => number <= state.acknowledged);
    this.#opening = this.#opening.filter(({ number }) => number > state.acknowledged);
    if (arrived) {
      this.place = { ...arrived.place, scene: state.scene };
      const { deck, linked } = this.place.slide ?? {};
      if (deck && linked) deck.slides[0].scene = state.scene;
      this.#position = this.entering ? this.#position : this.place.slide?.position;
      queueMicrotask(() => this.restoreScroll());
    }
    const { slide, gallery = [] } = this.place;
    const notice = arrived?.place.notice || state.notice;
    const shown = slide ? slideState(slide, state, this.source.computes, this.answers) : null;
    return { ...state, notice, gallery, slide: shown };
  }

  /** Changes the words around the scene, and leaves the scene alone. @param {Place} changes */
  reword(changes) {
    Object.assign(this.place, changes);
    this.player.reframe();
  }

  languageChanged() {
    const reworded = async () => {
      const { slide, gallery } = this.place;
      if (gallery) return { gallery: await this.#cards() };
      return slide?.position
        ? { slide: await slideAt(slide.position, Boolean(this.host.app)) }
        : {};
    };
    const { place } = this;
    this.#later(reworded, (words) => this.reword(place === this.place ? words : {}));
  }

  /** @type {(name: string, value: any) => void} */
  command(name, value) {
    obey(this, name, value);
  }

  /** Called with each change of the player, once the visitor has stopped dragging. */
  changed() {
    const { player, place, host } = this;
    this.lecture?.follow();
    if (player.stage && !this.entering && !this.retry && !place.hidden) {
      this.#keepWork();
      this.#remember();
      host.changed?.();
      if (!host.embedded) writeAddress(this.query);
      // A link to an experiment opens the page that it belongs to.
      const home = player.state.layout.name;
      if (host.go && !place.slide && !place.gallery && home !== this.page && !player.state.idle) {
        history.replaceState(null, "", host.addressOf?.(home) + location.search);
        dispatchEvent(new PopStateEvent("popstate"));
      }
    }
    this.navigation.show();
  }

  /** An exercise shows what its code will hold, whichever tab last changed it. */
  #followOtherTab() {
    const [{ slide }, shown] = [this.place, this.player.stage?.slide];
    if (!slide?.position || !shown || this.entering) return;
    const own = slide.deck.slides[slide.index];
    const { changes = "", guess } = this.answers.of(own, slide.index);
    const same =
      changes === this.#changes && (guess === undefined) === (shown.unanswered || !own.question);
    if (same || !isExercise(own)) this.player.reframe();
    else this.#showSlide(async () => slide.position);
  }

  #keepWork() {
    const [{ slide, scene }, shown] = [this.place, this.player.stage?.slide];
    if (!slide?.position || !shown) return;
    const own = slide.deck.slides[slide.index];
    const guess = own.question && !shown.unanswered ? shown.guess : undefined;
    const work = { changes: this.#changes, guess, met: Boolean(own.goal) && shown.goal.met };
    // Only what is done in this tab is written, so that it cannot undo another tab's work.
    if (!this.#work(scene, JSON.stringify(work))) return;
    this.answers.keep(own, slide.index, work);
    if (isExercise(own)) this.player.reframe();
  }

  #remember() {
    const { player, place, page, visited } = this;
    const [scene, { slide, gallery, unchosen }] = [player.scene(), place];
    if (slide?.position && page !== "examples")
      visited.remember(page, page, "", slide.address ?? "");
    if (slide || gallery || !place.scene) return;
    const edits = differences(fieldsOf(scene), fieldsOf(place.scene));
    // Until the visitor has chosen or changed a scene, each page opens on its own example.
    if (unchosen && edits.every((path) => DISPLAY.test(path))) return;
    const [field, value] = subjectOf(scene).split("=");
    const link = writeLink(fieldsOf({ ...scene, playhead: null }));
    visited.remember(player.state.layout.name, field, value, link);
  }

  /**
   * Returns the address of a page, or of a lesson or an example on it, if this host has one.
   * @type {(page: string, name?: string) => string | undefined}
   */
  linkTo(page, name) {
    const { addressOf, library, go, pages } = this.host;
    const recorded = library?.shelves.examples.decks.find((one) =>
      name ? one.name === `${page}-${name}` : one.page === page && !addressOf?.(page),
    );
    const subject = pages?.find((one) => one.name === page)?.subject;
    // A page that loads afresh may not share this one's storage, so its link carries the scene.
    const carried = subject && !go ? this.visited.onPage(page, subject) : "";
    const named = name && `${page === "lessons" ? "lesson" : "example"}=${name}`;
    const query = withLanguage(recorded ? `example=${recorded.name}` : named || carried);
    const address = addressOf?.(recorded ? "examples" : page);
    return address && address + (query && `?${query}`);
  }

  /** Follows a link. Returns false if the browser must load it. @param {string} address */
  go(address) {
    const { host } = this;
    this.player.stage?.viewpoint.save();
    history.replaceState({ scroll: this.#scroller?.scrollTop }, "");
    if (!host.go) return false;
    // A second click on the page that is open would only lose its place.
    const same = new URL(address, location.href).pathname === location.pathname;
    if (!same || /[?&](lesson|example|step)=/.test(address)) host.go(address);
    this.#scroller?.scrollTo(0, 0);
    host.chosen?.();
    return true;
  }

  /** Back returns to the gallery where it was left. */
  restoreScroll() {
    if (this.place.gallery) this.#scroller?.scrollTo(0, history.state?.scroll ?? 0);
  }

  get #scroller() {
    return document.querySelector("[data-testid=stMain]") ?? document.scrollingElement;
  }
}
