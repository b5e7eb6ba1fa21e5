// The static site: its navigation and its links, around the same player that the app has.

import { CATALOGUES } from "../catalogues.js";
import { h, write } from "../dom.js";
import { language, startLanguage, tr, withLanguage, withSemicolons } from "../language.js";
import { writeAddress } from "../slides/screen.js";
import { differences, fieldsOf, LOOKS } from "./links.js";
import { load, Recordings } from "./offline.js";
import { readLink } from "./read-link.js";

const query = new URLSearchParams(location.search);

/** @returns {Record<string, string>} */
const titles = () => ({
  race: tr("Race"),
  saddles: tr("Saddles"),
  update: tr("Update"),
  lessons: tr("Lessons"),
  lectures: tr("Lectures"),
});

/** @type {(element: HTMLElement, options: {index: string, page: string, files: Record<string, string>, language: string | null}) => Promise<void>} */
export async function start(element, { index, page, files, language: exported }) {
  startLanguage(CATALOGUES, exported);
  const links = Object.entries(files).map(([name, href]) => {
    const here = name === page ? { "aria-current": "page" } : undefined;
    return h("a", { href, name, ...here }, titles()[name]);
  });
  const trouble = h("p", { class: "trouble", role: "alert" });
  const aside = h("aside", {}, h("nav", {}, h("b", {}, "Landscape"), ...links), trouble);
  document.body.classList.add("site");
  document.body.prepend(aside);
  addEventListener("unhandledrejection", ({ reason }) => write(trouble, reason.message));
  const Kind = page.startsWith("le") ? SlidesPage : SurfacePage;
  const source = new Kind(element, await load(index), page, files, links);
  aside.append(source.player.sidebar.element);
  await source.openLink();
}

class SitePage extends Recordings {
  /**
   * @param {HTMLElement} element
   * @param {SiteIndex} site
   * @param {string} page
   * @param {Record<string, string>} files
   * @param {HTMLAnchorElement[]} links
   */
  constructor(element, site, page, files, links) {
    super(element);
    this.site = site;
    this.page = page;
    this.files = files;
    this.links = links;
  }

  changed() {
    const { query, state } = this.player;
    writeAddress(query);
    document.title = `${titles()[this.page]} · Landscape`;
    for (const link of this.links) {
      const own = withLanguage(state.slide || link.name.startsWith("le") ? "" : query);
      link.href = this.files[link.name] + (own && `?${own}`);
      write(link, titles()[link.name]);
    }
  }

  /** @type {NonNullable<Source["pageAddress"]>} */
  pageAddress(name, scene) {
    return scene.formula ? undefined : this.files[name];
  }
}

class SurfacePage extends SitePage {
  async openLink() {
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

/** The lessons, each of which leads into the next; or the lectures that the site was given. */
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
        : tr("This link names no such lecture, so another is shown.");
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
    return this.openSlide(this.decks[name][language], index, (slide) => {
      const address = `${this.field}=${name}&step=${slide.index + 1}`;
      const before = slide.before || Boolean(this.#neighbour(-1));
      const after = slide.after || Boolean(this.#neighbour(1));
      return { slide: { ...slide, address, before, after }, ...own };
    });
  }
}
