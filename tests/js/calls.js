// What tests/support/node.py can ask of the player: a message comes in, and JSON goes out.
import { readFileSync } from "node:fs";
import {
  inForce,
  inNumbers,
  inSymbols,
  valuesAt,
} from "../../landscape/player/controls/equations.js";
import { readPoints } from "../../landscape/player/controls/points-box.js";
import { startLanguage, translated } from "../../landscape/player/language.js";
import { learnRules } from "../../landscape/player/rules.js";
import { briefLink, changesTo, fieldsOf, writeLink } from "../../landscape/player/scene/links.js";
import { Answers } from "../../landscape/player/shell/answers.js";
import { checkGoal } from "../../landscape/player/slides/goal.js";
import { tries } from "../../landscape/player/slides/goal-search.js";
import { readLink } from "../../landscape/player/sources/read-link.js";
import { unpack } from "../../landscape/player/sources/wire.js";
import { describeFit, fitOf } from "../../landscape/player/tapes/fitting.js";
import { Live } from "../../landscape/player/tapes/live.js";
import { TapeRunner } from "../../landscape/player/tapes/tape.js";

globalThis.window = globalThis;

const calls = {
  tapes: ({ cases }) =>
    cases.map(({ tape, inputs }) => {
      const runner = new TapeRunner(tape);
      const rows = Array.from({ length: inputs.length / tape.inputs }, (_, i) => i * tape.inputs);
      return rows.map((at) => runner.call(inputs.subarray(at, at + tape.inputs)).slice());
    }),

  /** What a player with no server shows for each scene, once a swarm is whole. */
  async results({ state, payload, scenes }) {
    const results = [];
    learnRules(state);
    for (const scene of scenes) {
      let growing = true;
      const live = new Live(state, () => {
        growing = true;
      });
      if (payload) live.learn(payload);
      results.push(live.resultFor(scene, false));
      while (growing && scene.particles) {
        growing = false;
        await new Promise((resolve) => setTimeout(resolve, 30));
      }
    }
    return results;
  },

  /** Races and judges each scene. The paths come back in base64, which is quicker than JSON. */
  verdicts: ({ common, cases }) =>
    cases.map(({ state, payload, scenes }) => {
      const live = new Live({ ...state, common }, () => {});
      if (payload) live.learn(payload);
      const text = (array) => Buffer.from(array.slice().buffer).toString("base64");
      return scenes.map((scene) =>
        live.race(scene, [...scene.runs.keys()]).map(({ inner, slope, path, loss, ...run }) => ({
          ...run,
          path: text(path),
          loss: text(loss),
        })),
      );
    }),

  /** For each exercise: its checklist with some settings, and how many random ones solve it. */
  exercises: ({ cases }) =>
    cases.map(({ state, payload, exercise, scenes, search }) => {
      const live = new Live(state, () => {});
      learnRules(state);
      live.learn(payload);
      let seed = 1;
      const random = () => {
        seed = (48271 * seed) % 2147483647;
        return seed / 2147483647;
      };
      const solutions = search ? [...tries(exercise, live, random)] : [];
      return { checks: scenes.map((scene) => checkGoal(exercise.goal, scene, live)), solutions };
    }),

  /** The code of each student's answers. One is a scene or an option's place for each slide. */
  codes({ layout, slides, students }) {
    Object.assign(globalThis, { addEventListener() {}, document: { body: { dataset: {} } } });
    return students.map((given) => {
      const answers = new Answers(() => {});
      given.forEach((answer, i) => {
        const changes = answer?.version ? changesTo(answer, slides[i].scene) : "";
        answers.keep(slides[i], i, {
          changes,
          guess: Number.isInteger(answer) ? answer : undefined,
        });
      });
      return answers.codeOf(slides, layout);
    });
  },

  /** Takes the messages as they were sent. */
  translations({ catalogues, language }, { messages }) {
    Object.assign(globalThis, { location: { search: "" }, document: { documentElement: {} } });
    globalThis.navigator ??= { languages: [] };
    startLanguage(catalogues, language);
    return translated(messages);
  },

  worked: ({ payload, rules, steps }) =>
    payload.runs.map((run) =>
      steps.map((step) => {
        const rule = rules[payload.scene.runs[run.index].rule];
        const values = valuesAt(payload, run, rule, step, 1);
        return inForce(rule, values).map((line) => [inSymbols(line), inNumbers(line, values)]);
      }),
    ),

  fit: fitOf,
  equations: ({ clouds }) => clouds.map(describeFit),
  points: ({ texts }) =>
    texts.map((text) => {
      try {
        return readPoints(text, 30);
      } catch ({ message }) {
        return message;
      }
    }),
  written: ({ scenes }) => scenes.map((scene) => writeLink(fieldsOf(scene))),
  brief: ({ cases }) => cases.map(({ scene, layout }) => briefLink(scene, layout)),
  read: ({ links, site }) => links.map((link) => readLink(new URLSearchParams(link), site)),
};

// Python reads NaN and Infinity, which JSON itself has no words for.
const marked = (_, value) => {
  if (ArrayBuffer.isView(value)) return [...value];
  return typeof value === "number" && !Number.isFinite(value) ? `<${value}>` : value;
};
const sent = unpack(readFileSync(0));
const answer = await calls[process.argv[2]](translated(sent), sent);
process.stdout.write(JSON.stringify(answer, marked).replace(/"<(NaN|-?Infinity)>"/g, "$1"));
