import { changes, h } from "../dom.js";
import { language, tr } from "../language.js";

/**
 * A link that the source follows by itself, unless it is meant for another tab.
 * @type {(source: Source, href: string, ...children: (Node | string)[]) => HTMLAnchorElement}
 */
export function link(source, href, ...children) {
  /** @param {MouseEvent} event */
  const onclick = (event) => {
    if (!source.go || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    source.go(href);
  };
  return h("a", { href, onclick }, ...children);
}

/** "Start here", and the pages in their groups, of which one is unfolded at a time. */
export class Navigation {
  element = h("nav", { class: "pages" });
  changed = changes();

  /** @type {(source: Source, pages: PageLink[]) => void} */
  show(source, pages) {
    const offered = pages.flatMap(([name, title, group]) => {
      const href = source.linkTo?.(name);
      return href ? [{ name, title, group, href }] : [];
    });
    if (!offered.length) return;
    const here = offered.find(({ name }) => name === source.page);
    if (this.changed(source.page, language, offered.length)) {
      document.title = here ? `${here.title} · Landscape` : "Landscape";
      const folds = [...new Set(offered.map(({ group }) => group))].map((group) => {
        const links = offered
          .filter((one) => one.group === group)
          .map((one) => {
            const element = link(source, one.href, one.title);
            return Object.assign(element, {
              name: one.name,
              ariaCurrent: one === here ? "page" : null,
            });
          });
        const fold = h("details", { name: "pages" }, h("summary", {}, group), ...links);
        return Object.assign(fold, { open: group === here?.group });
      });
      const start = link(source, source.linkTo?.("lessons", "first-steps") ?? "", tr("Start here"));
      this.element.replaceChildren(start, ...folds);
    }
    // On the static site, a link carries the scene.
    for (const { name, href } of offered)
      this.element.querySelector(`[name=${name}]`)?.setAttribute("href", href);
  }
}
