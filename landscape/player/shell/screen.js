// How the page is shown: as it comes, to a hall, or inside a course page. Links can say which.

import { presenting } from "../dom.js";

/** A stage of about this size is enlarged to fill a presenter's screen. */
const BASE = [1060, 600];

const query = new URLSearchParams(location.search);
const { dataset, style } = document.body;

export const hidesControls = query.get("controls") === "0";
/** What presenting returns to. */
const usualMode = query.get("mode") === "embed" ? "embed" : "";

/** @param {string} mode */
function apply(mode) {
  dataset.mode = mode;
  const zoom = Math.max(Math.min(innerWidth / BASE[0], innerHeight / BASE[1]), 1);
  style.setProperty("--zoom", String(presenting() ? zoom : 1));
}

/** @param {boolean} on */
export function present(on) {
  dispatchEvent(new Event("presenting"));
  apply(on ? "present" : usualMode);
  // A browser may refuse, as it does in a frame, and the window then serves.
  if (on) document.documentElement.requestFullscreen?.().catch(() => {});
  else if (document.fullscreenElement) document.exitFullscreen();
  dispatchEvent(new Event("resize"));
}

apply(query.get("mode") === "present" ? "present" : usualMode);
addEventListener("resize", () => apply(dataset.mode ?? ""));
document.addEventListener("fullscreenchange", () => {
  if (!document.fullscreenElement && presenting()) present(false);
});
