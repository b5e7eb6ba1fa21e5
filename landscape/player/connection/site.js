// The static site: its navigation and its links, around the same player that the app has.

import { CATALOGUES } from "../catalogues.js";
import { h, write } from "../dom.js";
import { language, startLanguage, tr, withLanguage, withSemicolons } from "../language.js";
import { isTyped } from "../rules.js";
import { writeAddress } from "../slides/screen.js";
import { differences, fieldsOf, LOOKS } from "./links.js";
import { load, Recordings } from "./offline.js";
import { readLink } from "./read-link.js";

const query = new URLSearchParams(location.search);

/** @type {(element: HTMLElement, options: {index: string, page: string, files: Record<string, string>, language: string | null}) => Promise<void>} */
export async function start(element, { index, page, files, language: exported }) {
  startLanguage(CATALOGUES, exported);
  const trouble = h("p", { class: "trouble", role: "alert" });
  const aside = h("aside", {}, h("b", {}, "Landscape"), trouble);
  document.body.classList.add("site");
  document.body.prepend(aside);
  addEventListener("unhandledrejection", ({ reason }) => write(trouble, reason.message));
  /** @type {SiteIndex} */
  const site = await load(index);
  const slides = Object.hasOwn(site.decks, page.slice(0, -1));
  const Kind = page === "gallery" ? GalleryPage : slides ? SlidesPage : SurfacePage;
  const source = new Kind(element, site, page, files);
  aside.append(source.player.navigation.element, source.player.sidebar.element);
  await source.openLink();
}

class SitePage extends Recordings {
  /**
   * @param {HTMLElement} element
   * @param {SiteIndex} site
   * @param {string} page
   * @param {Record<string, string>} files
   */
  constructor(element, site, page, files) {
    super(element);
    this.site = site;
    this.page = page;
    this.files = files;
  }

  /** @type {Recordings["open"]} */
  open(names, own) {
    return super.open(names, { navigation: this.site.navigation, ...own });
  }

  changed() {
    writeAddress(this.player.query);
  }

  /** A page that needs the app has its examples as recordings. @type {NonNullable<Source["linkTo"]>} */
  linkTo(page, name) {
    const { files, site, player } = this;
    const racing = (/** @type {string} */ one) =>
      site.examples.some((example) => example.page === one) && one in files;
    const recorded = Object.keys(site.decks.example).find(
      (key) => key === `${page}-${name}` || (!name && !files[page] && key.startsWith(`${page}-`)),
    );
    const [file, own] = recorded
      ? [files.examples, `example=${recorded}`]
      : name
        ? [files[page], `${page === "lessons" ? "lesson" : "example"}=${name}`]
        : [
            files[page],
            racing(page) && racing(this.page) ? player.query.replace(/&playhead=\d+/, "") : "",
          ];
    return file && file + withLanguage(own).replace(/^./, "?$&");
  }

  /** @param {string} name */
  thumbnail(name) {
    return `thumbnails/${name}`;
  }

  /** @type {NonNullable<Source["pageAddress"]>} */
  pageAddress(name, scene) {
    return scene.formula || scene.runs?.some(({ rule }) => isTyped(rule))
      ? undefined
      : this.files[name];
  }
}

class GalleryPage extends SitePage {
  async openLink(restart = true) {
    const [{ scene, payload, common }] = this.site.examples;
    const gallery = await load(this.site.galleries[language]);
    const state = this.site.surfaces[scene.surface].states.race;
    await this.open({ state, payloads: [payload], common }, { gallery, restart });
  }

  languageChanged() {
    this.openLink(false);
  }
}

class SurfacePage extends SitePage {
  async openLink() {
    const named = this.site.examples.find(({ name }) => name === query.get("example"));
    if (named) return this.#open(named.scene, []);
    const own = this.site.examples.find(({ page }) => page === this.page);
    const { scene, problems } = readLink(query, this.site);
    const unlinked = [...query.keys()].every((name) => /^(mode|controls|language)$/.test(name));
    await this.#open(unlinked && own ? own.scene : scene, problems);
  }

  /** @type {Recordings["command"]} */
  command(path, value) {
    const chosen = this.site.examples.find(
      ({ name, scene }) => value === { example: name, subject: scene.surface }[path],
    );
    if (chosen) this.#open({ ...chosen.scene, view: this.player.scene().view }, []);
  }

  /** @type {(scene: Scene, problems: string[]) => Promise<void>} */
  async #open(scene, problems) {
    // The nearest example brings the verdicts, if it is this very scene, or at least the marks.
    /** @param {SiteExample} example */
    const distance = (example) =>
      differences(fieldsOf(example.scene), fieldsOf(scene))
        .filter((path) => !LOOKS.test(path))
        .reduce((sum, path) => sum + (/^(settings|seed)/.test(path) ? 1000 : 1), 0) +
      (example.page === this.page ? 0 : 0.5);
    const [{ payload, common, scene: nearest }] = this.site.examples
      .filter((example) => example.scene.surface === scene.surface)
      .sort((a, b) => distance(a) - distance(b));
    if (scene.seed !== nearest.seed && (scene.noise || scene.particles)) {
      problems.push(tr("seed: another seed needs the app"));
    }
    const said = withSemicolons(problems.slice(0, 4));
    const notice =
      said && tr("Defaults fill in for part of this link. {problems}.", { problems: said });
    const state = this.site.surfaces[scene.surface].states[this.page];
    const own = { scene: { ...scene, seed: nearest.seed }, notice };
    await this.open({ state, payloads: [payload], common }, own);
  }
}

/** The lessons, each of which leads into the next; the lectures that the site was given; or recorded examples. */
class SlidesPage extends SitePage {
  field = this.page.slice(0, -1);
  decks = this.site.decks[this.field];
  names = Object.keys(this.decks);
  name = this.names.find((name) => name === query.get(this.field)) ?? this.names[0];

  async openLink() {
    const known = (query.get(this.field) ?? this.name) === this.name;
    const notice = known
      ? ""
      : this.field === "lesson"
        ? tr("This link names no such lesson, so another is shown.")
        : this.field === "lecture"
          ? tr("This link names no such lecture, so another is shown.")
          : tr("This link names no such example, so another is shown.");
    await this.#open(this.name, (Math.trunc(Number(query.get("step"))) || 1) - 1, { notice });
  }

  languageChanged() {
    this.#open(this.name, this.index, { restart: false, scene: this.player.scene() });
  }

  /** @param {number} by */
  #neighbour(by) {
    return this.field === "lesson" ? this.names[this.names.indexOf(this.name) + by] : undefined;
  }

  /** @type {Recordings["command"]} */
  async command(path, value) {
    if (path === this.field) await this.#open(value, 0);

    if (path !== "turn") return;
    const { length } = await load(this.deck);
    const index = this.index + value;
    const next = (index < 0 || index >= length) && this.#neighbour(value);
    await (next ? this.#open(next, value > 0 ? 0 : Infinity) : this.#open(this.name, index));
  }

  /** @type {(name: string, index: number, own?: Partial<PageState>) => Promise<void>} */
  #open(name, index, own = {}) {
    this.name = name;
    if (this.field === "example") this.page = name.split("-")[0];
    return this.openSlide(this.decks[name][language], index, (slide) => {
      const address = `${this.field}=${name}&step=${slide.index + 1}`;
      const before = slide.before || Boolean(this.#neighbour(-1));
      const after = slide.after || Boolean(this.#neighbour(1));
      return { slide: { ...slide, address, before, after }, ...own };
    });
  }
}
