// A slide's text as Markdown with $…$ LaTeX. HTML stays text, and nothing is fetched.

import { h } from "../dom.js";
import { explained } from "../glossary.js";
import { loadScript } from "../sources/stored.js";

/** As in Pandoc, no space may follow an opening $ or precede a closing one, and no digit follow that. */
const FORMULA = /\$\$((?:\\.|[^\\])+?)\$\$|\$(?!\s)((?:\\.|[^\\$])+?)(?<!\s)\$(?!\d)/sy;
/** CommonMark ends no emphasis after Chinese punctuation, unless something else stands between. */
const BESIDE_PUNCTUATION =
  /(?<=[\u3000-\u303f\uff00-\uff65“”])(?=\*)|(?<=\*)(?=[\u3000-\u303f\uff00-\uff65“”])/g;

/** @type {Promise<{markdown: any, katex: any}> | undefined} */
let loading;
/** @type {{markdown: any, katex: any} | undefined} */
let loaded;

async function loadLibraries() {
  await loadScript("typesetting");
  const markdown = Reflect.get(window, "markdownit")({ breaks: true }).disable(["image", "code"]);
  markdown.validateLink = (/** @type {string} */ address) => /^https?:\/\//i.test(address);
  markdown.inline.ruler.before("escape", "formula", readFormula);
  loaded = { markdown, katex: Reflect.get(window, "katex") };
  return loaded;
}

/** @type {(state: any, silent: boolean) => boolean} */
function readFormula(state, silent) {
  FORMULA.lastIndex = state.pos;
  const found = FORMULA.exec(state.src.slice(0, state.posMax));
  if (!found) return false;
  const formula = { content: found[1] ?? found[2], block: Boolean(found[1]) };
  if (!silent) Object.assign(state.push("formula", "", 0), formula);
  state.pos += found[0].length;
  return true;
}

/** A line of a displayed formula may begin with − or +, and must not start a list. @param {string} text */
const prepared = (text) =>
  text
    .replace(/\$\$.+?\$\$/gs, (formula) => formula.replace(/\s*\n\s*/g, " "))
    .replace(BESIDE_PUNCTUATION, "\u200b");

/** @type {(tokens: any[], parent: HTMLElement, katex: any) => void} */
function append(tokens, parent, katex) {
  const open = [parent];
  for (const token of tokens) {
    const [holder, text] = [open[open.length - 1], token.content.replaceAll("\u200b", "")];
    if (token.nesting < 0) open.pop();
    else if (token.nesting > 0) {
      // The slide's own title is its one heading.
      const element = h(token.tag.replace(/^h\d/, "h3"), Object.fromEntries(token.attrs ?? []));
      if (token.tag === "a")
        Object.assign(element, { target: "_blank", rel: "noopener noreferrer" });
      open.push(holder.appendChild(element));
    } else if (token.type === "inline") append(token.children, holder, katex);
    else if (token.type === "formula") holder.append(formula(text, token.block, katex));
    else if (token.type === "fence") holder.append(h("pre", {}, text));
    else if (token.tag) holder.append(h(token.tag, {}, text));
    else holder.append(...(holder.closest("a") ? [text] : explained(text)));
  }
}

/** @type {(source: string, displayMode: boolean, katex: any) => HTMLElement} */
function formula(source, displayMode, katex) {
  const element = h("span");
  try {
    katex.render(source, element, { displayMode, strict: false, maxSize: 20 });
    return element;
  } catch (error) {
    const title = Reflect.get(Object(error), "rawMessage") ?? String(error);
    return h("code", { class: "bad-formula", title }, source);
  }
}

/** @type {WeakMap<HTMLElement, string>} */
const shown = new WeakMap();

/**
 * Fills an element with text, as soon as the libraries have loaded. If they cannot, it stays plain.
 * @type {(element: HTMLElement, text: string, plain: boolean, done: () => void) => void}
 */
export function typeset(element, text, plain, done) {
  const wanted = JSON.stringify([text, plain, document.documentElement.lang]);
  if (shown.get(element) === wanted) return;
  shown.set(element, wanted);
  /** @param {typeof loaded} libraries */
  const fill = (libraries) => {
    if (shown.get(element) !== wanted) return;
    element.replaceChildren(
      ...(libraries || !text ? [] : [h("p", { class: "plain" }, ...explained(text))]),
    );
    element.ariaBusy = null;
    if (libraries) append(libraries.markdown.parse(prepared(text), {}), element, libraries.katex);
  };
  if (plain || !text || loaded) return fill(plain ? undefined : loaded);
  element.replaceChildren();
  element.ariaBusy = "true";
  loading ??= loadLibraries();
  loading
    .then(fill, () => {
      loading = undefined;
      fill(undefined);
      shown.delete(element);
    })
    .then(done);
}
