// Finds the slides of the lessons, of a site's lectures and examples, and of an exported file.

import { describe } from "../controls/form.js";
import { language, tr, translated } from "../language.js";
import { clamp } from "../numbers.js";
import { DISPLAY, writeLink } from "../scene/links.js";
import { load } from "../sources/stored.js";
import { isExercise } from "./answers.js";

/** @typedef {{shelf: Shelf, entry: DeckEntry, index: number, linked?: boolean, unknown?: boolean, query?: URLSearchParams}} Position */

/** @type {(shelf: Shelf, query: URLSearchParams) => Position} */
export function positionIn(shelf, query) {
  const name = query.get(shelf.field) ?? shelf.decks[0].name;
  const entry = shelf.decks.find((one) => one.name === name);
  const step = query.get("step") ?? "1";
  const index = (Math.trunc(Number(step)) || 1) - 1;
  const unknown = !entry || step !== String(index + 1);
  return { shelf, entry: entry ?? shelf.decks[0], index, linked: true, unknown, query };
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
      ...(shelf.field
        ? [/** @type {Control} */ ({ ...menu, value: entry.name, style: "radios" })]
        : []),
      ...translated(shelf.sidebar),
      ...(inTheApp ? buttons : []),
    ],
  };
}

/** Returns a deck as a lecture file has it. @param {PlacedSlide["deck"]} deck */
export const asLecture = ({ title, language, slides }) => ({
  title,
  language,
  slides: slides.map(({ recording, key, ...slide }) => slide),
});

/**
 * The changes with which a slide opens: a link's, or else those that the visitor left on it.
 * A link never replaces an exercise's solution, nor changes what its controls cannot.
 * @type {(slide: import("./answers.js").AnySlide, query: URLSearchParams | undefined,
 *   work: import("./answers.js").Work) => string}
 */
export function changesFor({ scene, goal, controls }, query, { changes = "", met }) {
  const linked = [...(query ?? [])].filter(([path]) =>
    goal
      ? controls?.includes(path) || DISPLAY.test(path)
      : Object.hasOwn(scene, path.split(".")[0]),
  );
  return linked.length && !met ? writeLink(new Map(linked)) : changes;
}

/**
 * Returns what the stage needs of a slide.
 * @type {(placed: PlacedSlide, state: PageState, computes: boolean,
 *   answers: import("./answers.js").Answers) => SlideState}
 */
export function slideState({ deck, index, ...place }, { scene, live, layout }, computes, answers) {
  const { title = "", notes = "", equation = "", hint = "", ...slide } = deck.slides[index] ?? {};
  const recorded = !live && !computes && !slide.text_only;
  // A prediction needs a scene.
  const asks = slide.question && (!slide.text_only || slide.question.kind === "choice");
  const kept = deck.slides.filter(({ key }) => key);
  const exercises = kept.filter(isExercise).map((one) => {
    return { step: deck.slides.indexOf(one) + 1, title: one.title, mark: answers.markOf(one) };
  });
  const practice = deck.practice?.map(([title, step, key]) => {
    return { step, title, mark: answers.markOf(/** @type {any} */ ({ key, goal: {} })) };
  });
  const ends = place.position?.shelf.field === "lesson" && index === deck.slides.length - 1;
  /** @type {[number, string][]} */
  const listed = exercises.map(({ step, title, mark }) => [
    step - 1,
    mark === "done" ? `${title} ✓` : title,
  ]);
  const list = {
    ...describe.menu("!slide", tr("Exercise"), listed),
    value: index,
    style: "radios",
  };
  return {
    ...{ before: false, after: false, address: null, editable: false, ...place },
    ...{ course: deck.title, language: deck.language, index, count: deck.slides.length },
    ...{
      title,
      notes,
      equation,
      hint,
      question: asks ? slide.question : null,
      goal: (!slide.text_only && slide.goal) || null,
    },
    ...{ exercises, code: answers.codeOf(kept, layout), practice: (ends && practice) || null },
    scene: slide.scene ?? scene,
    first: slide.key ? answers.of(deck.slides[index], index).first : undefined,
    // Until a slide of version 1 has been upgraded, only its scene says that its text is plain.
    ...{ plain: slide.plain ?? slide.scene?.version === 1, text_only: Boolean(slide.text_only) },
    sidebar: [...(listed.length ? [/** @type {Control} */ (list)] : []), ...(place.sidebar ?? [])],
    controls: recorded ? ["cases"] : (slide.controls ?? null),
    note: recorded ? recordingNote(deck.slides[index]?.title) : "",
    ...place.words,
  };
}

/** A program's own result has no title, and the app could not compute it. @param {unknown} title */
const recordingNote = (title) =>
  title ? tr("A recording. Other settings need the app.") : tr("A recording.");
