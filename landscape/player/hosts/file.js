// The page of an exported file, or of `ls.show`: one deck of recordings.

import { CATALOGUES } from "../catalogues.js";
import { startLanguage } from "../language.js";
import { Shell } from "../shell/shell.js";
import { Recordings } from "../sources/recordings.js";

const SMALLEST_ZOOM = 0.45;
/** The narrowest page that has room for panels beside the picture. */
const TWO_COLUMNS = 740;

/** @type {(element: HTMLElement, options: {language: string | null, figure: FigureOptions | null}) => void} */
export function start(element, { language, figure }) {
  startLanguage(CATALOGUES, language);
  const { classList } = document.body;
  classList.toggle("figure", Boolean(figure));
  classList.toggle("no-panels", figure?.panels === false);
  classList.toggle("still", figure?.plays === false);
  classList.toggle("no-views", figure?.views === false);
  const fit = () => requestAnimationFrame(figure ? shrinkToFit : growFrame);
  const shell = new Shell({
    page: () => "slides",
    connect: (shell) => new Recordings(shell),
    figure,
    framed: window.top !== window,
    changed: fit,
  });
  element.append(shell.player.element);
  shell.enter();
  addEventListener("resize", fit);
  // The panels are filled after the change has been reported.
  if (figure)
    new MutationObserver(fit).observe(element, {
      attributeFilter: ["data-revision"],
      subtree: true,
    });
}

/** A figure keeps its height, so where it has too much to show it is drawn smaller. */
function shrinkToFit() {
  if (document.querySelector(".stage :active")) return;
  const { style, classList } = document.body;
  const parts = [...document.querySelectorAll(".stage, .main, .side")];
  const overflows = () => parts.some((part) => part.scrollHeight > part.clientHeight + 1);
  const beside = innerWidth > 1.25 * innerHeight && !classList.contains("no-panels");
  for (let zoom = beside ? Math.min(innerWidth / TWO_COLUMNS, 1) : 1; ; zoom *= 0.96) {
    style.setProperty("--zoom", String(zoom));
    if (zoom < SMALLEST_ZOOM || !overflows()) return;
  }
}

/** On a phone a whole player is taller than its frame, which a notebook's page lets it lengthen. */
function growFrame() {
  const frame = location.protocol === "about:" && /** @type {HTMLElement | null} */ (frameElement);
  const { scrollHeight } = document.documentElement;
  if (frame && innerWidth < TWO_COLUMNS && scrollHeight > innerHeight)
    frame.style.height = `${scrollHeight}px`;
}
