// The fields of one slide in the lecture's editor, as controls.

import { describe } from "../controls/form.js";
import { tr } from "../language.js";
import { isLike } from "../scene/links.js";
import { standardQuestion } from "../slides/question.js";
import { possibleControls } from "../slides/slide-controls.js";
import { looksOf } from "../theme.js";

export const LONGEST_TITLE = 120;
export const LONGEST_NOTES = 2000;
export const MOST_CONTROLS = 12;
const { button, group, menu, note, text, toggle } = describe;

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage) => Control[]} */
export function slideFields(slide, stage) {
  const { playhead } = slide.scene;
  const paused = tr("It opens paused where it is now. Press Play to let it play instead.");
  const panels = stage.panels.map(({ name, title }) => toggle("panels", title, name));
  return [
    text("title", tr("Title"), LONGEST_TITLE),
    text("notes", tr("Notes"), LONGEST_NOTES, 3),
    text("equation", tr("Equation, as plain text"), LONGEST_NOTES, 2, "θ ← θ − η g"),
    ...(playhead === null || playhead === undefined ? [] : [note(paused)]),
    group(controlChoices(slide, stage), tr("Controls")),
    ...(panels.length > 1 ? [group(panels, tr("Panels"))] : []),
    group(questionFields(slide, stage), tr("Question")),
  ];
}

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage) => Control[]} */
function controlChoices(slide, { state, theme }) {
  const all = toggle("allControls", tr("All the page's controls"));
  if (!slide.controls) return [all];
  const looks = looksOf(state.scene.runs ?? [], state.layout, theme);
  const offered = possibleControls(state, state.scene, looks);
  const sliders = Object.entries(offered.sliders);
  return [
    all,
    ...sliders.map(([path, { label }]) => toggle("controls", label, path)),
    ...offered.menus.map(({ path, label }) => toggle("controls", label, path)),
    ...(offered.buttons.length ? [toggle("controls", tr("The page's buttons"), "cases")] : []),
  ];
}

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage) => Control[]} */
function questionFields({ question }, { state, result, theme }) {
  const { scene } = state;
  const kinds = {
    first: tr("Which run arrives first"),
    fate: tr("How the run in focus ends"),
    point: tr("What kind of point it is"),
    best: tr("Which does best"),
  };
  // A race that is still being judged has no answers yet.
  const usual = !state.live ? [] : state.layout.side === "saddles" ? ["point"] : ["first", "fate"];
  const offered = Object.entries(kinds).filter(
    ([kind]) => usual.includes(kind) || kind in result.answers || kind === question?.kind,
  );
  if (!offered.length) return [note(tr("No question can be marked from this page's result."))];
  const fields = [menu("kind", tr("Ask"), [["", tr("No question")], ...offered])];
  if (!question) return fields;
  const runs = scene.runs?.flatMap(({ on }, i) => (on ? [i] : [])) ?? [];
  const looks = looksOf(scene.runs ?? [], state.layout, theme);
  const names = runs.map((i) => /** @type {[number, string]} */ ([i, looks[i].label]));
  const written = question.written_for;
  const stale = (question.text || question.answer) && written && !isLike(scene, written);
  const changed = tr(
    "The scene has changed since you wrote this, so the slide asks in standard words.",
  );
  const standard = standardQuestion(question.kind, scene, looks);
  return [
    ...fields,
    ...(question.kind === "fate" ? [menu("focus", tr("Run in focus"), names)] : []),
    text("question.text", tr("In your words"), LONGEST_NOTES, 2, standard),
    text("question.answer", tr("Shown with the answer"), LONGEST_NOTES, 2),
    ...(stale ? [note(changed), button(tr("My words still hold"), "holds")] : []),
  ];
}
