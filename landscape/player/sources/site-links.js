// Finds the recording with which the static site can show a link.

import { tr } from "../language.js";
import { differences, fieldsOf, LOOKS } from "../scene/links.js";
import { noticeOfProblems, readLink } from "./read-link.js";

/** @type {(site: SiteIndex, request: OpenRequest) => import("./recordings.js").Found} */
export function recordingFor(site, { page, link = "", keep }) {
  const opening = !link && site.examples.find((example) => example.page === page);
  const { scene, problems } = opening
    ? { scene: opening.scene, problems: /** @type {string[]} */ ([]) }
    : readLink(new URLSearchParams(link), site);
  // The nearest example brings the verdicts, if it is this very scene, or at least the marks.
  /** @param {SiteExample} example */
  const distance = (example) =>
    differences(fieldsOf(example.scene), fieldsOf(scene))
      .filter((path) => !LOOKS.test(path))
      .reduce((sum, path) => sum + (/^(settings|seed)/.test(path) ? 1000 : 1), 0) +
    (example.page === page ? 0 : 0.5);
  const [{ payload, tapes, scene: nearest }] = site.examples
    .filter((example) => example.scene.surface === scene.surface)
    .sort((a, b) => distance(a) - distance(b));
  if (scene.seed !== nearest.seed && (scene.noise || scene.particles))
    problems.unshift(tr("seed: another seed needs the app"));
  return {
    recording: { state: site.surfaces[scene.surface].states[page], payloads: [payload], tapes },
    scene: { ...scene, ...keep, seed: nearest.seed },
    notice: noticeOfProblems(problems),
  };
}
