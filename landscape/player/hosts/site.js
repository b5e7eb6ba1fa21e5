// A page of the static site.

import { CATALOGUES } from "../catalogues.js";
import { h, write } from "../dom.js";
import { startLanguage, tr } from "../language.js";
import { Shell } from "../shell/shell.js";
import { Recordings } from "../sources/recordings.js";
import { recordingFor } from "../sources/site-links.js";
import { load } from "../sources/stored.js";

/** @type {(element: HTMLElement, options: {index: string, page: string, language: string | null}) => Promise<void>} */
export async function start(element, { index, page, language }) {
  startLanguage(CATALOGUES, language);
  // On a phone the sidebar is behind this button.
  const menu = h("button", {
    class: "menu",
    "aria-expanded": "false",
    onclick: () => openMenu(menu.ariaExpanded !== "true"),
  });
  /** @param {boolean} open */
  const openMenu = (open) => {
    menu.ariaExpanded = String(open);
    scrollTo(0, 0);
  };
  const aside = h("aside", {}, menu, h("b", {}, "Landscape"));
  document.body.classList.add("site");
  document.body.prepend(aside);
  /** @type {SiteIndex} */
  const site = await load(index).catch((error) => {
    element.append(h("p", { role: "alert" }, error.message));
    throw error;
  });
  const { pages, files, library } = site;
  const shell = new Shell({
    page: () => page,
    connect: (shell) => new Recordings(shell, (request) => recordingFor(site, request)),
    pages,
    library,
    addressOf: (name) => files[name],
    chosen: () => menu.ariaExpanded === "true" && openMenu(false),
    changed: () => write(menu, tr("Menu")),
  });
  element.append(shell.player.element);
  aside.append(shell.sidebar);
  shell.enter();
}
