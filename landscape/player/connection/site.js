// The static site's sidebar and heading, around the same player that the app has.
import { lendPlace } from "../controls/conditions.js";
import { h, write } from "../dom.js";
import { clamp } from "../numbers.js";
import { writeAddress } from "../slides/screen.js";
import { differences, fieldsOf } from "./links.js";
import { Deck, load, Offline } from "./offline.js";
import { readLink } from "./site-links.js";

const LOOKS = /^(view|height|equal_axes|layers|window)$/;
const query = new URLSearchParams(location.search);

/** @typedef {{element: HTMLElement, menus: HTMLElement, links: Map<string, HTMLAnchorElement>, pages: Record<string, string>}} Shell */

/** @type {(element: HTMLElement, options: {index: string, page: string, pages: Record<string, string>}) => Promise<void>} */
export async function start(element, { index, page, pages }) {
  const links = new Map(
    Object.entries(pages).map(([name, href]) => {
      const here = name === page ? { "aria-current": "page" } : undefined;
      return [name, h("a", { href, ...here }, name[0].toUpperCase() + name.slice(1))];
    }),
  );
  const menus = h("div", { class: "conditions" });
  const trouble = h("p", { class: "trouble", role: "alert" });
  const nav = h("nav", {}, h("b", {}, "Landscape"), ...links.values());
  document.body.classList.add("site");
  document.body.prepend(h("aside", {}, nav, trouble, menus));
  addEventListener("unhandledrejection", ({ reason }) => write(trouble, reason.message));
  const shell = { element, menus, links, pages };
  const site = await load(index);
  if (page === "lessons" || page === "lectures") await slides(shell, site, page === "lessons");
  else await new SurfacePage(shell, site, page).openLink();
}

/**
 * Radio buttons under a title.
 * @type {(title: string, texts: string[], chosen: number, choose: (index: number) => void) => HTMLElement}
 */
function radios(title, texts, chosen, choose) {
  const options = texts.map((text, i) => {
    const input = h("input", { type: "radio", name: title, onchange: () => choose(i) });
    input.checked = i === chosen;
    return h("label", {}, input, text);
  });
  return h("div", { class: "choice", role: "radiogroup", "aria-label": title }, title, ...options);
}

class SurfacePage {
  /** @type {Offline | null} */
  player = null;
  heading = h("header", { class: "heading" });
  examples = h("div");
  note = h("small", { class: "note" });
  opened = 0;

  /**
   * @param {Shell} shell
   * @param {SiteIndex} site
   * @param {string} page
   */
  constructor(shell, site, page) {
    this.shell = shell;
    this.site = site;
    this.page = page;
    const options = Object.entries(site.surfaces).map(([value, { title }]) =>
      h("option", { value }, title),
    );
    const onchange = () => {
      const first = site.examples.find(({ scene }) => scene.surface === this.menu.value);
      if (first) this.#choose(first.scene);
    };
    this.menu = h("select", { class: "box", "aria-label": "Surface", onchange }, ...options);
    const place = h("div");
    shell.menus.append(h("div", {}, "Surface", this.menu), this.examples, this.note, place);
    shell.element.before(this.heading);
    lendPlace(place);
    addEventListener("resize", () => writeAddress(this.player?.stage.result.link ?? ""));
  }

  async openLink() {
    const own = this.site.examples.find(({ page }) => page === this.page);
    const { scene, problems } = readLink(query, this.site);
    const unlinked = [...query.keys()].every((name) => /^(mode|controls|language)$/.test(name));
    await this.#open(unlinked && own ? own.scene : scene, problems);
  }

  /** @param {Scene} scene an example's */
  #choose(scene) {
    this.#open({ ...scene, view: this.player?.scene().view ?? scene.view }, []);
  }

  /** @type {(scene: Scene, problems: string[]) => Promise<void>} */
  async #open(scene, problems) {
    const [{ site, page }, fields, turn] = [this, fieldsOf(scene), ++this.opened];
    /** @param {SiteExample} example */
    const unlike = (example) =>
      differences(fieldsOf(example.scene), fields).filter((path) => !LOOKS.test(path));
    // The nearest example brings the verdicts, if it is this very scene, or at least the marks.
    /** @param {SiteExample} example */
    const distance = (example) =>
      unlike(example).reduce((sum, path) => sum + (/^(settings|seed)/.test(path) ? 1000 : 1), 0) +
      (example.page === page ? 0 : 0.5);
    const [nearest] = site.examples
      .filter((example) => example.scene.surface === scene.surface)
      .sort((a, b) => distance(a) - distance(b));
    const content = await load(nearest.content);
    const common = await load(content.common);
    if (turn !== this.opened) return;
    if (scene.seed !== common.seed) {
      if (scene.noise || scene.particles) problems.push("seed: another seed needs the app");
      scene.seed = common.seed;
    }

    const { title, shows, mathml, sliders } = site.surfaces[scene.surface];
    const formula = h("span");
    formula.innerHTML = mathml;
    this.heading.replaceChildren(h("div", {}, h("b", {}, title), formula), h("p", {}, shows));
    this.menu.value = scene.surface;
    const offered = site.examples.filter(
      (one) => one.page === page && (page !== "race" || one.scene.surface === scene.surface),
    );
    this.player?.stage.dispose();
    const payload = { ...content, sliders: sliders[page], page: { name: page } };
    this.player = new Offline(this.shell.element, [payload], common, scene);
    this.player.changed = (result) => this.#follow(result, offered);
    this.player.refresh();
    if (problems.length) {
      this.player.stage.warn(
        `Defaults fill in for part of this link. ${problems.slice(0, 4).join("; ")}.`,
      );
    }
  }

  /** The address, the other pages' links and the example's note. @type {(result: Result, offered: SiteExample[]) => void} */
  #follow({ scene, link }, offered) {
    writeAddress(link);
    for (const name of ["race", "saddles", "update"]) {
      this.shell.links.get(name)?.setAttribute("href", `${this.shell.pages[name]}?${link}`);
    }
    const shown = offered.findIndex((example) =>
      differences(fieldsOf(example.scene), fieldsOf(scene)).every((path) => LOOKS.test(path)),
    );
    const titles = offered.map(({ title }) => title);
    const listed = radios("Example", titles, shown, (i) => this.#choose(offered[i].scene));
    this.examples.replaceChildren(listed);
    write(this.note, offered[shown]?.note ?? "");
  }
}

/**
 * The lessons, each of which leads into the next; or the lectures that the site was given.
 * @type {(shell: Shell, site: SiteIndex, course: boolean) => Promise<void>}
 */
async function slides({ element, menus, pages }, site, course) {
  const [deck, codes] = [new Deck(element), Object.keys(site.languages)];
  const field = course ? "lesson" : "lecture";
  const names = course ? Object.keys(site.lessons) : site.lectures.map((_, i) => String(i + 1));
  let language = codes.find((code) => code === query.get("language")) ?? codes[0];
  let [address, turns] = ["", 0];
  addEventListener("resize", () => writeAddress(address));

  /** @type {(which: number, wanted: number) => Promise<void>} */
  async function open(which, wanted) {
    const turn = ++turns;
    const listed = course ? names.map((name) => site.lessons[name][language]) : site.lectures;
    const count = (await load(listed[which].deck)).slides.length;
    if (turn !== turns) return;
    const index = clamp(wanted, 0, count - 1);
    const beyond = { before: course && which > 0, after: course && which < names.length - 1 };
    /** @param {number} to */
    const go = (to) => {
      if (to < 0 && beyond.before) open(which - 1, Infinity);
      else if (to >= count && beyond.after) open(which + 1, 0);
      else open(which, to);
    };
    const player = await deck.open(listed[which].deck, index, go, beyond);
    if (!player) return;
    player.changed = ({ scene, link }) => {
      const [{ slide }, file] = [player.stage, pages[player.recorded[0].page.name]];
      if (slide && file && !scene.formula) slide.full.href = `${file}?${link}`;
    };
    player.refresh();
    address = `${field}=${names[which]}&step=${index + 1}${course ? `&language=${language}` : ""}`;
    writeAddress(address);

    const { labels, notation } = site.languages[language];
    const titles = listed.map(({ title }) => title);
    menus.replaceChildren(
      radios(course ? labels.lesson : "Lecture", titles, which, (i) => open(i, 0)),
    );
    if (!course) return;
    const languages = codes.map((code) => site.languages[code].name);
    const terms = Object.entries(notation).flatMap(([k, v]) => [h("dt", {}, k), h("dd", {}, v)]);
    menus.append(
      radios("Language · 语言", languages, codes.indexOf(language), (i) => {
        language = codes[i];
        open(which, index);
      }),
      h("details", {}, h("summary", {}, labels.notation), h("div", {}, h("dl", {}, ...terms))),
    );
  }

  const which = names.indexOf(query.get(field) ?? names[0]);
  await open(Math.max(which, 0), (Math.trunc(Number(query.get("step"))) || 1) - 1);
  if (which < 0) deck.player?.stage.warn(`This link names no such ${field}, so another is shown.`);
}
