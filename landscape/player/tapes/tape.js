// Runs the tapes that landscape/tapes/ traces from JAX. No formula or update rule is written here.

/** One tape with room for its values. Set `values[0]` and on to the inputs, `run`, and read `out`. */
export class TapeRunner {
  /** @param {Tape} tape */
  constructor({ inputs, constants, operations, outputs }) {
    this.operations = operations;
    this.outputs = outputs;
    this.first = inputs + constants.length;
    this.values = new Float64Array(this.first + operations.length / 4);
    this.values.set(constants, inputs);
    this.out = new Float64Array(outputs.length);
  }

  /** @param {ArrayLike<number>} inputs the first few; the others stay as they were */
  call(inputs) {
    this.values.set(inputs);
    return this.run();
  }

  /** @type {(x: number, y: number) => Float64Array} with the first two inputs set */
  at(x, y) {
    this.values[0] = x;
    this.values[1] = y;
    return this.run();
  }

  /** The codes are places in `OPERATIONS`, in landscape/tapes/tape.py. */
  run() {
    const { operations, values: v, outputs, out } = this;
    for (let i = 0, to = this.first; i < operations.length; i += 4, to++) {
      const a = v[operations[i + 1]];
      const b = v[operations[i + 2]];
      // biome-ignore format: one line for each operation reads as a table
      switch (operations[i]) {
        case 0: v[to] = a + b; break;
        case 1: v[to] = a - b; break;
        case 2: v[to] = a * b; break;
        case 3: v[to] = a / b; break;
        case 4: v[to] = -a; break;
        case 5: v[to] = a ? v[operations[i + 3]] : b; break;
        case 6: v[to] = Math.max(a, b); break;
        case 7: v[to] = Math.min(a, b); break;
        case 8: v[to] = 1 / (1 + Math.exp(-a)); break;
        case 9: v[to] = Number.isFinite(a) ? 1 : 0; break;
        case 10: v[to] = a === b ? 1 : 0; break;
        case 11: v[to] = a < b ? 1 : 0; break;
        case 12: v[to] = a <= b ? 1 : 0; break;
        // JavaScript alone has no value for ±1 to an infinite power.
        case 13: v[to] = a === 1 || (a === -1 && Math.abs(b) === Infinity) ? 1 : a ** b; break;
        case 14: v[to] = Math.abs(a); break;
        case 15: v[to] = Math.sign(a); break;
        case 16: v[to] = Math.floor(a); break;
        case 17: v[to] = Math.sqrt(a); break;
        case 18: v[to] = Math.cbrt(a); break;
        case 19: v[to] = Math.exp(a); break;
        case 20: v[to] = Math.expm1(a); break;
        case 21: v[to] = Math.log(a); break;
        case 22: v[to] = Math.log1p(a); break;
        case 23: v[to] = Math.sin(a); break;
        case 24: v[to] = Math.cos(a); break;
        case 25: v[to] = Math.tan(a); break;
        case 26: v[to] = Math.asin(a); break;
        case 27: v[to] = Math.acos(a); break;
        case 28: v[to] = Math.atan(a); break;
        case 29: v[to] = Math.atan2(a, b); break;
        case 30: v[to] = Math.sinh(a); break;
        case 31: v[to] = Math.cosh(a); break;
        case 32: v[to] = Math.tanh(a); break;
        case 33: v[to] = Math.asinh(a); break;
        case 34: v[to] = Math.acosh(a); break;
        case 35: v[to] = Math.atanh(a); break;
        default: throw new Error(`A tape has the unknown operation ${operations[i]}`);
      }
    }
    for (let i = 0; i < outputs.length; i++) out[i] = v[outputs[i]];
    return out;
  }
}

/**
 * A surface's tapes at some settings, each ready to be called `at` a point.
 * @type {(tapes: SurfaceTapes, settings: Record<string, number>) => SurfaceRunners}
 */
export function atSettings(tapes, settings) {
  const [loss, gradient, hessian] = [tapes.loss, tapes.gradient, tapes.hessian].map((tape) => {
    const runner = new TapeRunner(tape);
    runner.values.set(
      tapes.settings.map((name) => settings[name]),
      2,
    );
    return runner;
  });
  return { loss, gradient, hessian };
}
