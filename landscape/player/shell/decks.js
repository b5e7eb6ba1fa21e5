// Finds the slides of the lessons, of a site's lectures and examples, and of an exported file.

import { describe } from "../controls/form.js";
import { language, tr, translated } from "../language.js";
import { clamp } from "../numbers.js";
import { load } from "../sources/stored.js";

/** @typedef {{shelf: Shelf, entry: DeckEntry, index: number, linked?: boolean, unknown?: boolean}} Position */

/** @type {(shelf: Shelf, query: URLSearchParams) => Position} */
export function positionIn(shelf, query) {
  const name = query.get(shelf.field) ?? shelf.decks[0].name;
  const entry = shelf.decks.find((one) => one.name === name);
  const step = query.get("step") ?? "1";
  const index = (Math.trunc(Number(step)) || 1) - 1;
  const unknown = !entry || step !== String(index + 1);
  return { shelf, entry: entry ?? shelf.decks[0], index, linked: true, unknown };
}

/** One lesson leads into the next. @type {(position: Position, by: number) => DeckEntry | undefined} */
const neighbour = ({ shelf, entry }, by) =>
  shelf.field === "lesson" ? shelf.decks[shelf.decks.indexOf(entry) + by] : undefined;

/** @type {(entry: DeckEntry) => Promise<Deck>} */
const deckOf = async (entry) => translated(await load(entry.stored[language]));

/** @type {(position: Position, by: number) => Promise<Position>} */
export async function turned(position, by) {
  const [{ slides }, index] = [await deckOf(position.entry), position.index + by];
  const entry = !slides[index] && neighbour(position, by);
  return entry ? { ...position, entry, index: by > 0 ? 0 : Infinity } : { ...position, index };
}

/** Says so, if a link's slide is not the one that is shown. @type {(asked: Position, index: number) => string} */
export const noticeOf = ({ linked, unknown, index: asked }, index) =>
  unknown || (linked && index !== asked)
    ? tr("This link names no such slide, so another is shown.")
    : "";

/** @type {(position: Position, inTheApp: boolean) => Promise<PlacedSlide & {position: Position}>} */
export async function slideAt(position, inTheApp) {
  const { shelf, entry } = position;
  const deck = await deckOf(entry);
  const index = clamp(position.index, 0, deck.slides.length - 1);
  const titles = shelf.decks
    .filter(({ page }) => page === entry.page)
    .map(({ name, titles }) => /** @type {[string, string]} */ ([name, titles[language]]));
  const menu = describe.menu("!deck", translated(shelf.label), titles);
  const buttons = [
    describe.button(tr("Copy to my lecture"), "!copy"),
    describe.button(tr("Download as HTML"), "!download", "html"),
    describe.button(tr("Download as PowerPoint"), "!download", "pptx"),
  ];
  const step = shelf.field || deck.slides.length > 1 ? `step=${index + 1}` : "";
  return {
    position: { shelf, entry, index },
    deck,
    index,
    before: index > 0 || Boolean(neighbour(position, -1)),
    after: index < deck.slides.length - 1 || Boolean(neighbour(position, 1)),
    address: shelf.field ? `${shelf.field}=${entry.name}&${step}` : step,
    sidebar: [
      /** @type {Control} */ ({ ...menu, value: entry.name, style: "radios" }),
      ...translated(shelf.sidebar),
      ...(inTheApp ? buttons : []),
    ],
  };
}

/** Returns a deck as a lecture file has it. @param {PlacedSlide["deck"]} deck */
export const asLecture = (deck) => ({
  ...deck,
  slides: deck.slides.map(({ recording, ...slide }) => slide),
});

/** Returns what the stage needs of a slide. @type {(placed: PlacedSlide, state: PageState, computes: boolean) => SlideState} */
export function slideState({ deck, index, ...place }, { scene, live }, computes) {
  const { title = "", notes = "", equation = "", ...slide } = deck.slides[index] ?? {};
  const recorded = !live && !computes;
  return {
    ...{ before: false, after: false, address: null, sidebar: [], editable: false, ...place },
    ...{ course: deck.title, language: deck.language, index, count: deck.slides.length },
    ...{ title, notes, equation, question: slide.question ?? null, scene: slide.scene ?? scene },
    controls: recorded ? ["cases"] : (slide.controls ?? null),
    note: recorded ? tr("A recording. Other settings need the app.") : "",
    ...place.words,
  };
}
