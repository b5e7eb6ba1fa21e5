// Loads what landscape/export/web/pages.py has stored, in the page itself or in a script beside it.

import { h } from "../dom.js";
import { tr } from "../language.js";
import { unpack } from "./wire.js";

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/** A static site's modules have no address of their own, and its data lies beside its pages. */
export const folder = /^https?:/.test(import.meta.url) ? new URL("..", import.meta.url).href : "";

/** @type {<T>(name: string, read: () => Promise<T>) => Promise<T>} what fails is tried again next time */
function once(name, read) {
  if (!loaded.has(name)) loaded.set(name, read());
  loaded.get(name)?.catch(() => loaded.delete(name));
  return /** @type {Promise<any>} */ (loaded.get(name));
}

/** @param {string} src */
const runScript = (src) =>
  new Promise((onload, fail) => {
    const reason = tr("Part of this site could not be loaded. Check the connection and try again.");
    document.head.append(h("script", { src, onload, onerror: () => fail(new Error(reason)) }));
  });

/** @param {string} name */
async function inflated(name) {
  /** @returns {string | undefined} */
  const stored = () => Reflect.get(window, "landscapeData")?.[name];
  if (!stored()) await runScript(`${folder}data/${name}.js`);
  const text = atob(stored() ?? "");
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < bytes.length; i++) bytes[i] = text.charCodeAt(i);
  return new Response(new Response(bytes).body?.pipeThrough(new DecompressionStream("deflate")));
}

/** Loads a message. @type {(name: string) => Promise<any>} */
export const load = (name) =>
  once(name, async () => unpack(new Uint8Array(await (await inflated(name)).arrayBuffer())));

/** Runs one of the large libraries, which landscape/player/assets.py lists. @param {string} name */
export const loadScript = (name) =>
  once(name, async () => {
    if (folder) await runScript(`${folder}${name}.js`);
    else document.head.append(h("script", {}, await (await inflated(name)).text()));
  });
