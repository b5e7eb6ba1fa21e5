import { changes, h } from "../dom.js";
import { language, tr, translated } from "../language.js";

/**
 * A link that the shell follows by itself if it can, unless it is meant for another tab.
 * @type {(shell: Shell, href: string, ...children: (Node | string)[]) => HTMLAnchorElement}
 */
export function link(shell, href, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    if (shell.go(element.href)) event.preventDefault();
  };
  const element = h("a", { href, onclick }, ...children);
  return element;
}

/** "Start here", and the pages in their groups, of which one is unfolded at a time. */
export class Navigation {
  element = h("nav", { class: "pages" });
  changed = changes();
  /** By page. @type {Map<string, HTMLAnchorElement>} */
  #links = new Map();

  /** The title of the browser's tab. */
  title = "Landscape";

  /** @param {Shell} shell */
  constructor(shell) {
    this.shell = shell;
  }

  show() {
    const { shell } = this;
    const pages = (shell.host.pages ?? []).filter(({ name }) => shell.linkTo(name));
    // A recorded example stands in for its page.
    const page = shell.place.slide?.position?.entry.page || shell.page;
    const start = shell.linkTo("lessons", "first-steps") ?? "";
    if (
      pages.length &&
      this.changed(page, language, start, String(pages.map(({ name }) => name)))
    ) {
      this.#build(translated(pages), page, start);
    }
    // On the static site, a link carries the scene.
    for (const [name, element] of this.#links) {
      const href = shell.linkTo(name) ?? "";
      if (element.getAttribute("href") !== href) element.href = href;
    }
  }

  /** @type {(pages: PageLink[], page: string, start: string) => void} */
  #build(pages, page, start) {
    const here = pages.find(({ name }) => name === page);
    document.title = this.title = here ? `${here.title} · Landscape` : "Landscape";
    this.#links.clear();
    const folds = [...new Set(pages.map(({ group }) => group))].map((group) => {
      const links = pages
        .filter((one) => one.group === group)
        .map(({ name, title }) => {
          const element = link(this.shell, "", title);
          this.#links.set(name, element);
          return Object.assign(element, { name, ariaCurrent: name === page ? "page" : null });
        });
      const fold = h("details", { name: "pages" }, h("summary", {}, group), ...links);
      // The editor needs the sidebar's room.
      return Object.assign(fold, { open: group === here?.group && page !== "lecture" });
    });
    this.element.replaceChildren(link(this.shell, start, tr("Start here")), ...folds);
  }
}
