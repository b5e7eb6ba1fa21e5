// What the controls do that are no edit of the scene. landscape/views/controls.py makes them.

import { language } from "../language.js";
import { isTyped } from "../rules.js";
import { subjectOf } from "../scene/links.js";
import { asLecture } from "./decks.js";

/** The subjects whose scenes a visitor makes, and finds again as they were left. */
const MADE = /^(experiment=.*|surface=formula|surface=line|data=table)$/;

/** @type {Record<string, (shell: Shell, value: any, part: string) => void>} */
const COMMANDS = {
  subject(shell, value) {
    const scene = shell.player.scene();
    const [field] = subjectOf(scene).split("=");
    const fresh = `${field}=${value}`;
    const link = (MADE.test(fresh) && shell.visited.about(field, value)) || fresh;
    const rules = scene.runs?.filter(({ rule }) => isTyped(rule));
    const followed = rules?.find((run) => run === scene.runs[scene.focus])?.rule;
    shell.choose({ link, rules, followed });
    if (field === "experiment") shell.host.chosen?.();
  },
  example(shell, name) {
    shell.choose({ link: `example=${name}` });
    shell.host.chosen?.();
  },
  deck: (shell, name) => shell.chooseDeck(name),
  slide: (shell, index) => shell.showSlide(index),
  formula: ({ player }, text) => player.request({ kind: "formula", text }),
  edge: ({ player }, value, end) => player.request({ kind: "edge", end: Number(end), value }),
  table({ player, source, place }, file) {
    // Choices made for one file may misread the next. A link's or a slide's wait for its file.
    if (source.table && !place.slide && "data" in player.scene()) {
      for (const path of ["task", "decimal"]) player.commit(path, "auto");
      player.commit("target", null);
    }
    player.request({ kind: "upload", file });
  },
  copy({ lecture, place }) {
    if (place.slide) lecture?.add(asLecture(place.slide.deck));
  },
  download(shell, format) {
    const { deck, position } = shell.place.slide ?? {};
    if (deck) askForExport(shell, { format, lecture: asLecture(deck), name: position?.entry.name });
  },
  retry: (shell) => (shell.retry ? shell.retry() : shell.player.request({ kind: "retry" })),
};

/** @type {(shell: Shell, command: string, value: unknown) => void} */
export function obey(shell, command, value) {
  const [name, part] = command.split(".");
  COMMANDS[name](shell, value, part);
}

/** @type {(shell: Shell, request: object) => void} */
export function askForExport(shell, request) {
  shell.player.request({ kind: "export", language, app: appAddress(shell, "race"), ...request });
}

/** Returns a page's whole address, by which others on the network can open it. @type {(shell: Shell, page: string) => string} */
export function appAddress({ host }, page) {
  const address = new URL(host.addressOf?.(page) ?? "", location.href);
  if (host.app?.network && isLoopback(address.href)) address.hostname = host.app.network;
  return address.href;
}

/** @param {string} address */
export const isLoopback = (address) =>
  /^(localhost|.*\.localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\])?$/.test(new URL(address).hostname);
