import { tr } from "../language.js";
import { number } from "../numbers.js";
import { focusOf } from "../tapes/live.js";

/**
 * A question in words that are true of any scene, since they are made from it.
 * @type {(kind: string, scene: Scene, labels: string[]) => string}
 */
export function standardQuestion(kind, scene, labels) {
  if (kind === "first") return tr("Which settles at a minimum first?");
  if (kind === "choice") return tr("Which is right?");
  if (kind === "point") return tr("What does the Hessian say about this point?");
  if (kind === "best") return tr("Which does best?");
  const focus = focusOf(scene);
  if (focus === null) return tr("No run to show.");
  if (!scene.runs[focus].lr) return tr("How does {run} end?", { run: labels[focus] });
  const rate = number(scene.runs[focus].lr * scene.rate_scale, 6);
  return tr("{run} has η = {rate}. How does it end?", { run: labels[focus], rate });
}
