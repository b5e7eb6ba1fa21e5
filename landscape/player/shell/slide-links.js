// A slide of someone's own lecture, which no server has, as a field of its scene's link.

import { isLike } from "../scene/links.js";
import { endings } from "../slides/goal.js";

/** Notes that would make the field longer are left out, so that a hall can scan its QR code. */
const LONGEST = 700;

/** @type {(slide: SlideState, scene: Scene) => string} */
export function slideField(
  { title, notes, equation, controls, goal, hint, plain, text_only, ...slide },
  scene,
) {
  const { written_for, ...asked } = slide.question ?? {};
  const holds = asked.kind === "choice" || isLike(scene, written_for || slide.scene);
  const question = slide.question && (holds ? asked : { kind: asked.kind });
  /** @param {object} more */
  const field = (more) => {
    const text = JSON.stringify(
      { title, controls, question, goal, hint, plain, text_only, ...more },
      (name, value) =>
        value === null ||
        value === "" ||
        (value === false && name !== "overshoots") ||
        (name === "options" && !value.length)
          ? undefined
          : value,
    );
    return String(new URLSearchParams({ slide: text }));
  };
  const whole = field({ notes, equation });
  return whole.length <= LONGEST || text_only ? whole : field({});
}

/** Takes from a field only what has the type that a slide needs. @param {string} field */
export function readSlideField(field) {
  /** @param {any} value */
  const text = (value) => (typeof value === "string" ? value : "");
  /** @param {any} value */
  const texts = (value) => (Array.isArray(value) ? value.slice(0, 12).map(text) : null);
  const {
    title,
    notes,
    equation,
    hint,
    controls,
    question: asked,
    goal,
    ...flags
  } = JSON.parse(field);
  const question = asked && {
    ...{ kind: text(asked.kind), text: text(asked.text), answer: text(asked.answer) },
    ...{ options: texts(asked.options) ?? [], right: Number(asked.right) || 0 },
    hides_result: Boolean(asked.hides_result),
  };
  const sound = goal && Object.hasOwn(endings(""), goal.ends ?? "minimum");
  return /** @type {DeckSlide} */ ({
    ...{ title: text(title), notes: text(notes), equation: text(equation), hint: text(hint) },
    ...{ controls: texts(controls) ?? (sound ? [] : null), question, goal: sound ? goal : null },
    ...{ plain: Boolean(flags.plain), text_only: Boolean(flags.text_only) },
  });
}
