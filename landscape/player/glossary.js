// The terms of art, each with one line that shows on hover, focus or tap.

import { h, write } from "./dom.js";
import { language, tr } from "./language.js";

/** @returns {[string, string][]} */
const entries = () => [
  [tr("loss"), tr("How wrong the model is, as one number. Training looks for its lowest point.")],
  [
    tr("learning rate"),
    tr(
      "The factor η that turns a gradient into a step. Too small crawls, and too large overshoots.",
    ),
  ],
  [
    tr("effective rate"),
    tr("The factor that really multiplies the gradient, once the rule has rescaled it."),
  ],
  [tr("gradient"), tr("The direction in which the loss rises fastest. Its length is the slope.")],
  [tr("gradient norm"), tr("The length of the gradient: how steep the ground is.")],
  [
    tr("momentum"),
    tr("Keeps a share of the last step and adds it to the next, like a rolling ball."),
  ],
  [tr("memory"), tr("The share of its running average of g² that a rule keeps at each step.")],
  [
    tr("bias correction"),
    tr("Scales up Adam's first averages, which start from zero and so are too small."),
  ],
  [tr("weight decay"), tr("A pull of every weight towards zero.")],
  [
    tr("critical point"),
    tr("A place where the gradient is zero, or a minimum or maximum at a kink."),
  ],
  [tr("saddle"), tr("A level place that curves up in one direction and down in another.")],
  [tr("minimum"), tr("A place with nothing lower nearby. There may be a lower one further off.")],
  [tr("maximum"), tr("A place with nothing higher nearby.")],
  [tr("kink"), tr("A crease or a tip, where the slope or the curvature jumps.")],
  [tr("plateau"), tr("A stretch where the loss hardly changes, so the steps are tiny.")],
  [tr("contour"), tr("A line through places of equal loss, as on a hiking map.")],
  [
    tr("Hessian"),
    tr("The matrix H of second derivatives. It says how the loss curves in every direction."),
  ],
  [
    tr("eigenvalue"),
    tr(
      "The curvature λ along one of the Hessian's main directions: up if positive, down if negative.",
    ),
  ],
  [tr("eigenvector"), tr("One of the Hessian's main directions of curvature.")],
  [tr("curvature"), tr("How fast the slope changes along a direction.")],
  [tr("spectrum"), tr("All the eigenvalues of the Hessian together.")],
  [tr("minimum ratio"), tr("The share of the Hessian's eigenvalues that are positive.")],
  [tr("tolerance"), tr("How small an eigenvalue must be, beside the largest, to count as zero.")],
  [
    tr("condition number"),
    tr("The steepest curvature divided by the gentlest. A large one makes a narrow valley."),
  ],
  [tr("sharpness"), tr("The Hessian's largest eigenvalue: how narrow a minimum is.")],
  [
    tr("Taylor"),
    tr("The quadratic that matches the loss, its slope and its curvature at one point."),
  ],
  [tr("schedule"), tr("How the learning rate changes as training goes on.")],
  [tr("warm-up"), tr("Starting with a small learning rate, and raising it over the first steps.")],
  [tr("gradient noise"), tr("A random error added to each gradient, as a small batch would add.")],
  [tr("swarm"), tr("Many runs of one rule, from starts scattered around the ring.")],
  [tr("seed"), tr("The number that fixes every random choice, so that a run can be repeated.")],
  [tr("batch"), tr("The rows of data from which one update's gradient is computed.")],
  [tr("epoch"), tr("One pass through all the training rows.")],
  [tr("hidden layer"), tr("A layer of units between a network's input and its output.")],
  [
    tr("activation"),
    tr("The bend, such as tanh or ReLU, that each unit applies to its weighted sum."),
  ],
  [tr("accuracy"), tr("The share of the rows that the network classifies rightly.")],
  [tr("std"), tr("Standard deviation: how widely values are spread.")],
  ["BatchNorm", tr("Shifts and scales each unit to a mean of 0 and a std of 1 over the batch.")],
  ["Xavier", tr("Initial weights whose variance is 1 over the number of a unit's inputs.")],
  ["MLP", tr("Multilayer perceptron: layers in which every unit sees every input.")],
  ["CNN", tr("Convolutional network: one small filter is slid over the whole image.")],
  ["GD", tr("Gradient descent: each step is the gradient times the learning rate, downhill.")],
  ["Nesterov", tr("Momentum that looks one step ahead before it takes the gradient.")],
  ["AdaGrad", tr("Divides each coordinate's gradient by the size of all its gradients so far.")],
  ["RMSProp", tr("Divides each coordinate's gradient by the size of its recent gradients.")],
  ["Adam", tr("Momentum and RMSProp together.")],
  ["AdamW", tr("Adam, with weight decay applied apart from the gradient.")],
  ["RAdam", tr("Adam that holds back its rescaling until it has seen enough gradients.")],
  ["LARS", tr("Momentum that sizes each layer's step by that layer's weights.")],
  ["LAMB", tr("Adam that sizes each layer's step by that layer's weights.")],
  ["Lion", tr("Steps by η against the sign of a mix of the gradient and its average.")],
  ["SAM", tr("Sharpness-aware minimization: GD with the gradient from a little way uphill.")],
  ["BFGS", tr("Estimates the Hessian's inverse from how the gradient changes along the path.")],
  [tr("Perturbed GD"), tr("GD that takes a small random kick where the gradient vanishes.")],
  [tr("Line search"), tr("Tries shorter and shorter steps until one lowers the loss enough.")],
  [tr("standardize"), tr("Shift and scale to a mean of 0 and a std of 1.")],
  [tr("guard ε"), tr("A tiny number that is added to a divisor, so that it is never zero.")],
  [tr("Newton"), tr("Steps to where the local quadratic is level, be that a minimum or a saddle.")],
  [
    tr("Saddle-free"),
    tr("Newton's step with every curvature taken as positive, so that it leaves saddles."),
  ],
];

let known = { language: "", lines: new Map(), pattern: /$^/ };

function glossary() {
  if (known.language === language) return known;
  const lines = new Map(entries().map(([term, line]) => [term.toLowerCase(), line]));
  const terms = [...lines.keys()].sort((a, b) => b.length - a.length);
  known = {
    language,
    lines,
    pattern: RegExp(`(?<![a-z])(${terms.join("|")})(?:e?s)?(?![a-z])`, "gi"),
  };
  return known;
}

/** @type {(term: string) => string} or nothing, if it has none */
export const explanationOf = (term) => glossary().lines.get(term.toLowerCase()) ?? "";

/** @type {(text: string) => (Node | string)[]} with the first use of each term marked */
export function explained(text) {
  const [parts, seen] = [/** @type {(Node | string)[]} */ ([]), new Set()];
  let done = 0;
  for (const { 0: words, 1: term, index } of text.matchAll(glossary().pattern)) {
    if (seen.has(term.toLowerCase())) continue;
    seen.add(term.toLowerCase());
    parts.push(text.slice(done, index), h("dfn", { tabindex: 0, "data-term": term }, words));
    done = index + words.length;
  }
  return [...parts, text.slice(done)];
}

/** Like `write`, with the terms marked. @type {(element: Element, text: string) => void} */
export function explain(element, text) {
  if (element.textContent !== text) element.replaceChildren(...explained(text));
}

/** @type {(tip: HTMLElement, event: Event) => void} */
function follow(tip, { target, type }) {
  const term = target instanceof Element && type !== "scroll" && target.closest("[data-term]");
  const line = term ? explanationOf(term.getAttribute("data-term") ?? "") : "";
  tip.hidden = !line;
  if (!term || !line) return;
  write(tip, line);
  term.setAttribute("aria-describedby", tip.id);
  const [at, { width, height }] = [term.getBoundingClientRect(), tip.getBoundingClientRect()];
  const left = Math.max(Math.min(at.left, innerWidth - width - 8), 8);
  const top = at.top > height + 12 ? at.top - height - 6 : at.bottom + 6;
  tip.style.translate = `${left}px ${top}px`;
}

/** Shows the line of whichever term is pointed at, focused or tapped. */
export function listenForTerms() {
  if (document.getElementById("explanation")) return;
  const tip = h("div", { id: "explanation", role: "tooltip", hidden: "" });
  document.body.append(tip);
  for (const type of ["pointerover", "focusin", "scroll"]) {
    addEventListener(type, (event) => follow(tip, event), true);
  }
  addEventListener("keydown", ({ key }) => {
    tip.hidden ||= key === "Escape";
  });
}
