// Keeps what is shown in the address bar.

import { withLanguage } from "../language.js";
import { hidesControls } from "./screen.js";

const push = history.pushState.bind(history);

/** When the address was changed lately. @type {number[]} */
let written = [];
/** A change that has to wait. @type {{timer: number, write(): void} | null} */
let waiting = null;

function forget() {
  clearTimeout(waiting?.timer);
  waiting = null;
}

addEventListener("popstate", forget);

/** @param {string} link a query that knows nothing of how it is shown */
export function writeAddress(link) {
  const { mode } = document.body.dataset;
  const fields = [withLanguage(link), mode && `mode=${mode}`, hidesControls && "controls=0"];
  const search = `?${fields.filter(Boolean).join("&")}`.replace(/^\?$/, "");
  forget();
  // A frame in a notebook has no address of its own.
  if (location.search === search || !/^(https?|file):$/.test(location.protocol)) return;
  const write = () => {
    forget();
    written.push(performance.now());
    history.replaceState(history.state, "", search || "?");
  };
  const now = performance.now();
  written = written.filter((time) => now - time < 30_000);
  // Safari throws at the hundredth change in 30 seconds, as under an arrow key that is held down.
  const wait = written.length < 55 ? 0 : written[written.length - 1] + 1000 - now;
  if (wait > 0) waiting = { timer: window.setTimeout(write, wait), write };
  else write();
}

/** Starts a new entry of the history, so that Back returns to what is shown now. @param {string} [address] */
export function pushAddress(address) {
  waiting?.write();
  push(null, "", address);
}
