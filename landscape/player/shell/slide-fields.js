// The fields of one slide in the lecture's editor, as controls.

import { describe } from "../controls/form.js";
import { tr, withCommas } from "../language.js";
import { isLike } from "../scene/links.js";
import { checkGoal, endings } from "../slides/goal.js";
import { TRIES } from "../slides/goal-search.js";
import { standardQuestion } from "../slides/question.js";
import { possibleControls } from "../slides/slide-controls.js";
import { focusOf } from "../tapes/live.js";
import { labelsOf } from "../theme.js";

export const LONGEST_TITLE = 120;
export const LONGEST_NOTES = 2000;
export const MOST_CONTROLS = 12;
export const MOST_OPTIONS = 8;
const MOST_STEPS = 5000;
const { button, group, menu, note, text, toggle } = describe;

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage, search: import("../slides/goal-search.js").GoalSearch) => Control[]} */
export function slideFields(slide, stage, search) {
  const question = group(questionFields(slide, stage), tr("Question"));
  const alone = toggle("text_only", tr("Text alone, with no scene"));
  if (slide.text_only) return [question, alone];
  const { playhead } = slide.scene;
  const paused = tr("It opens paused where it is now. Press Play to let it play instead.");
  const panels = stage.panels.map(({ name, title }) => toggle("panels", title, name));
  const isRace = /^(race|update)$/.test(stage.state.layout.side);
  return [
    question,
    ...(isRace ? [group(goalFields(slide, stage, search), tr("Goal"))] : []),
    group(controlChoices(slide, stage), tr("Controls")),
    ...(panels.length > 1 ? [group(panels, tr("Panels"))] : []),
    ...(playhead === null || playhead === undefined ? [] : [note(paused)]),
    ...(slide.goal ? [] : [alone]),
  ];
}

/** The slide's words, which stand under the stage. @type {(slide: OwnSlide, mistakes: string[]) => Control[]} */
export const wordFields = ({ plain }, mistakes) => [
  text("title", tr("Title"), LONGEST_TITLE),
  text(
    "equation",
    tr("Equation"),
    LONGEST_NOTES,
    2,
    plain ? "" : "$\\theta \\gets \\theta - \\eta g$",
  ),
  text(
    "notes",
    tr("Notes"),
    LONGEST_NOTES,
    5,
    plain ? "" : tr("Markdown, with LaTeX between $ signs"),
  ),
  text("speaker_notes", tr("For the speaker"), LONGEST_NOTES, 5, tr("These are not projected.")),
  ...(plain ? [button(tr("Use Markdown and LaTeX on this slide"), "plain", false)] : []),
  ...mistakes.slice(0, 1).map((mistake) => note(`⚠ ${mistake}`)),
];

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage) => Control[]} */
function controlChoices(slide, { state }) {
  const all = toggle("allControls", tr("All the page's controls"));
  if (!slide.controls) return [all];
  const offered = possibleControls(
    state,
    state.scene,
    labelsOf(state.scene.runs ?? [], state.layout),
  );
  const sliders = Object.entries(offered.sliders);
  return [
    slide.goal ? toggle("controls", tr("Start"), "start") : all,
    ...sliders.map(([path, { label }]) => toggle("controls", label, path)),
    ...offered.menus.map(({ path, label }) => toggle("controls", label, path)),
    ...(offered.buttons.length ? [toggle("controls", tr("The page's buttons"), "cases")] : []),
  ];
}

/** @type {(slide: OwnSlide, stage: import("../stage.js").Stage) => Control[]} */
function questionFields({ question, text_only }, { state, result }) {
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
    ([kind]) =>
      !text_only && (usual.includes(kind) || kind in result.answers || kind === question?.kind),
  );
  const choice = tr("Multiple choice, with my own options");
  const fields = [
    menu("kind", tr("Ask"), [["", tr("No question")], ...offered, ["choice", choice]]),
  ];
  if (!question || (text_only && question.kind !== "choice")) return fields;
  if (question.kind === "choice") return [...fields, ...choiceFields(question)];
  const labels = labelsOf(scene.runs ?? [], state.layout);
  const written = question.written_for;
  const stale = (question.text || question.answer) && written && !isLike(scene, written);
  const changed = tr(
    "The scene has changed since you wrote this, so the slide asks in standard words.",
  );
  const standard = standardQuestion(question.kind, scene, labels);
  return [
    ...fields,
    ...(question.kind === "fate" ? [menu("focus", tr("Run in focus"), runsOn(scene, labels))] : []),
    text("question.text", tr("In your words"), LONGEST_NOTES, 2, standard),
    text("question.answer", tr("Shown with the answer"), LONGEST_NOTES, 2),
    ...(stale ? [note(changed), button(tr("My words still hold"), "holds")] : []),
  ];
}

/** @type {(scene: Scene, labels: string[]) => [number, string][]} */
const runsOn = ({ runs }, labels) => runs.flatMap(({ on }, i) => (on ? [[i, labels[i]]] : []));

/** @type {(question: Record<string, any>) => Control[]} */
function choiceFields({ options = [] }) {
  const limit = tr("Options, one on each line (up to {limit})", { limit: MOST_OPTIONS });
  return [
    text("question.text", tr("The question"), LONGEST_NOTES, 2),
    text("options", limit, LONGEST_NOTES, 4),
    ...(options.length
      ? [menu("question.right", tr("The right one"), [...options.entries()])]
      : []),
    text("question.answer", tr("Shown with the answer"), LONGEST_NOTES, 2),
    toggle("question.hides_result", tr("Hide the result until it is answered")),
  ];
}

/** @type {typeof slideFields} */
function goalFields(slide, stage, search) {
  const [{ goal }, { scene, layout }] = [slide, stage.state];
  const [labels, focus] = [labelsOf(scene.runs, layout), focusOf(scene) ?? 0];
  const kinds = Object.entries(endings(labels[focus]));
  const fields = [menu("goal.ends", tr("To solve it"), [["", tr("No goal")], ...kinds])];
  if (!goal) return fields;
  const runs = runsOn(scene, labels);
  if (runs.length > 1) fields.push(menu("focus", tr("Run in focus"), runs));
  if (!/^(oscillating|moving)$/.test(goal.ends ?? ""))
    fields.push(toggle("timed", tr("By a given step")));
  if (typeof goal.within === "number") {
    const box = { label: tr("Latest step"), step: 10, whole: true, value: null };
    fields.push({ type: "NumberBox", path: "goal.within", limits: [0, MOST_STEPS], ...box });
  }
  if ((goal.ends ?? "minimum") === "minimum") {
    const rivals = runs.filter(([i]) => i !== focus);
    fields.push(
      toggle("goal.lowest", tr("The lowest minimum in the window")),
      menu("goal.overshoots", tr("Overshooting"), [
        [null, tr("Either way")],
        [true, tr("It must")],
        [false, tr("It must not")],
      ]),
      ...(rivals.length
        ? [menu("goal.before", tr("Ahead of"), [[null, tr("Nobody")], ...rivals])]
        : []),
    );
  }
  return [...fields, searchNote(slide, stage, search), text("hint", tr("Hint"), LONGEST_NOTES, 2)];
}

/** @type {(...given: Parameters<typeof slideFields>) => Control} */
function searchNote({ goal, controls }, { state, editor, result }, { done, solutions }) {
  const warning = (/** @type {string} */ text) => note(`⚠ ${text}`);
  if (editor.live && checkGoal(goal ?? {}, result.scene, editor.live, result.runs).met)
    return warning(tr("This slide starts out solved. Change its scene or its goal."));
  if (!controls?.length) return warning(tr("Tick the Controls that students may change."));
  if (!done) return note(tr("Searching for a solution…"));
  if (!solutions.length)
    return warning(tr("No solution was found among {count} random settings.", { count: TRIES }));
  const { scene, layout } = state;
  const { sliders } = possibleControls(state, scene, labelsOf(scene.runs, layout));
  const example = Object.entries(solutions[0]).map(([path, value]) =>
    Array.isArray(value)
      ? `${tr("Start")} (${value.join(", ")})`
      : [sliders[path]?.label, value].filter((part) => part !== undefined).join(" = "),
  );
  const found = { found: solutions.length, count: TRIES, example: withCommas(example) };
  return note(tr("{found} of {count} random settings solve it, such as {example}.", found));
}
