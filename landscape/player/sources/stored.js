import { h } from "../dom.js";
import { tr } from "../language.js";
import { unpack } from "./wire.js";

/** @type {Map<string, Promise<any>>} */
const loaded = new Map();

/** A static site's modules have no address of their own, and its data lies beside its pages. */
export const folder = import.meta.url.startsWith("data:")
  ? ""
  : new URL("..", import.meta.url).href;

/**
 * Loads a message that landscape/export/web/pages.py stored, in the page itself or in a script.
 * @type {(name: string) => Promise<any>}
 */
export function load(name) {
  /** @returns {string | undefined} */
  const stored = () => Reflect.get(window, "landscapeData")?.[name];
  const read = async () => {
    if (!stored()) {
      await new Promise((onload, fail) => {
        const onerror = () => {
          loaded.delete(name);
          const reason = tr(
            "Part of this site could not be loaded. Check the connection and try again.",
          );
          fail(new Error(reason));
        };
        document.head.append(h("script", { src: `${folder}data/${name}.js`, onload, onerror }));
      });
    }
    const text = atob(stored() ?? "");
    return unpack(new Uint8Array(text.length).map((_, i) => text.charCodeAt(i)));
  };
  if (!loaded.has(name)) loaded.set(name, read());
  return /** @type {Promise<any>} */ (loaded.get(name));
}
