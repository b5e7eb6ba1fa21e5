import assert from "node:assert/strict";
import test from "node:test";
import { compact, number, parse } from "../../landscape/player/numbers.js";
import { firstHit, overWindow } from "../../landscape/player/picture/cube.js";
import { Edits } from "../../landscape/player/scene/edits.js";

test("numbers are written as the server writes them, and read back", () => {
  const texts = ["0", "−2", "0.0123", "1000", "−1.5×10⁻⁷"];
  assert.deepEqual(
    [-0, -2, 0.012345, 1001.6, -1.5e-7].map((value) => number(value)),
    texts,
  );
  assert.deepEqual(texts.map(parse), [0, -2, 0.0123, 1000, -1.5e-7]);
});

test("a box gives up digits, never the exponent", () => {
  const values = [-5.029733e-9, 0.999999, -3.779310253, 1234567];
  assert.deepEqual(values.map(compact), ["−5.03e−9", "0.999999", "−3.77931", "1.2346e6"]);
});

test("numbers are read as people type them", () => {
  assert.deepEqual(
    [" 0,5 ", "１．５", ".5", "3E-2", "2 x 10^-3"].map(parse),
    [0.5, 1.5, 0.5, 0.03, 0.002],
  );
  for (const text of ["", "1.2.3", "0x1g", "Infinity", "abc"])
    assert.ok(Number.isNaN(parse(text)), text);
});

test("a step is cut at the window's edge, however far it leaps", () => {
  assert.deepEqual(overWindow([-1, 0.5, 0], [3, 0.5, 0]), [0.25, 0.5]);
  assert.equal(overWindow([-1, 2, 0], [3, 2, 0]), null);
  const [, leave] = overWindow([0.5, 0.5, 0], [1e300, 0.5, 0]);
  assert.ok(Math.abs(leave * 1e300 - 0.5) < 1e-9);
});

test("a ridge blocks a low line of sight and not a high one", () => {
  const ridge = (u) => (Math.abs(u - 0.5) < 0.1 ? 0.6 : 0);
  assert.ok(firstHit(ridge, [0.1, 0.5, 0], [3, 0.5, 1], 32, 0));
  assert.equal(firstHit(ridge, [0.1, 0.5, 0], [3, 0.5, 9], 32, 0), null);
});

test("an edit stays on top of the server's scene until it is acknowledged", () => {
  const [edits, layout] = [new Edits(), { schedules: {} }];
  edits.rebase({ scene: { steps: 1, runs: [{ lr: 1 }] }, acknowledged: 0, layout });
  edits.commit("runs.0.lr", 2);
  edits.request({ kind: "retry" });
  assert.deepEqual([edits.takeUnsent().length, edits.takeUnsent().length], [2, 0]);
  edits.rebase({ scene: { steps: 5, runs: [{ lr: 1 }] }, acknowledged: 0, layout });
  assert.deepEqual(edits.scene, { steps: 5, runs: [{ lr: 2 }] });
  edits.rebase({ scene: { steps: 5, runs: [{ lr: 3 }] }, acknowledged: 2, layout });
  assert.deepEqual([edits.scene, edits.pending], [{ steps: 5, runs: [{ lr: 3 }] }, []]);
});
