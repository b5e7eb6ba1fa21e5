// The page of an exported file, or of `ls.show`: one deck of recordings.

import { CATALOGUES } from "../catalogues.js";
import { startLanguage } from "../language.js";
import { Shell } from "../shell/shell.js";
import { Recordings } from "../sources/recordings.js";

/** @type {(element: HTMLElement, options: {language: string | null}) => void} */
export function start(element, { language }) {
  startLanguage(CATALOGUES, language);
  const shell = new Shell({ page: () => "slides", connect: (shell) => new Recordings(shell) });
  element.append(shell.player.element);
  shell.enter();
}
