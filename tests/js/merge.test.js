import assert from "node:assert/strict";
import { test } from "node:test";
import { merged } from "../../landscape/player/shell/merge.js";

const lecture = (ids, fields = {}) => ({
  slides: [...ids].map((id) => ({ id, title: id, ...fields[id] })),
});

test("each side's additions, removals and moves are all kept", () => {
  assert.deepEqual(merged(lecture("abc"), lecture("cabx"), lecture("ayc")), lecture("cayx"));
  assert.deepEqual(merged(lecture(""), lecture("ab"), lecture("xy")).slides.length, 4);
});

test("a slide that one side removed and the other edited stays only if that is asked", () => {
  const edited = lecture("ab", { b: { title: "new" } });
  assert.deepEqual(merged(lecture("ab"), lecture("a"), edited), lecture("a"));
  assert.deepEqual(merged(lecture("ab"), lecture("a"), edited, true), edited);
});

test("the fields of one scene mix, and those of different surfaces or rules do not", () => {
  const base = { surface: "bowl", start: [1, 1], runs: [{ rule: "gd", lr: 1 }], steps: 5 };
  const ours = { ...base, start: [2, 1], runs: [{ rule: "gd", lr: 2 }] };
  assert.deepEqual(merged(base, ours, { ...base, start: [1, 3], steps: 9 }), { ...ours, steps: 9 });
  assert.deepEqual(merged(base, ours, { ...base, surface: "saddle", steps: 9 }), ours);
  assert.deepEqual(merged(base, ours, { ...base, runs: [{ rule: "adam", lr: 1, eps: 0 }] }), ours);
});
