// The page of an exported file, or of `ls.show`: one deck of recordings.

import { CATALOGUES } from "../catalogues.js";
import { startLanguage } from "../language.js";
import { Shell } from "../shell/shell.js";
import { Recordings } from "../sources/recordings.js";

const SMALLEST_ZOOM = 0.45;

/** @type {(element: HTMLElement, options: {language: string | null, figure: FigureOptions | null}) => void} */
export function start(element, { language, figure }) {
  startLanguage(CATALOGUES, language);
  const { classList } = document.body;
  classList.toggle("figure", Boolean(figure));
  classList.toggle("no-panels", figure?.panels === false);
  classList.toggle("no-views", figure?.views === false);
  const shell = new Shell({
    page: () => "slides",
    connect: (shell) => new Recordings(shell),
    figure,
    framed: window.top !== window,
    changed: () => requestAnimationFrame(figure ? shrinkToFit : growFrame),
  });
  element.append(shell.player.element);
  shell.enter();
}

/** A figure keeps its height, so where it has too much to show it is drawn smaller. */
function shrinkToFit() {
  const [{ style }, parts] = [
    document.body,
    [...document.querySelectorAll(".stage, .main, .side")],
  ];
  const overflows = () => parts.some((part) => part.scrollHeight > part.clientHeight + 1);
  for (let zoom = Number(style.getPropertyValue("--zoom")); zoom > SMALLEST_ZOOM && overflows(); ) {
    zoom *= 0.96;
    style.setProperty("--zoom", String(zoom));
  }
}

/** On a phone a whole player is taller than its frame, which a notebook's page lets it lengthen. */
function growFrame() {
  const frame = location.protocol === "about:" && /** @type {HTMLElement | null} */ (frameElement);
  const { scrollHeight } = document.documentElement;
  if (frame && innerWidth < 735 && scrollHeight > innerHeight)
    frame.style.height = `${scrollHeight}px`;
}
