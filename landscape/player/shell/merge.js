// Joins two sets of changes to one lecture. Undo, other tabs and the owner's file all rely on this.

/** Objects that differ in one of these are about different things, so their fields do not mix. */
const IDENTITY = [
  "version",
  "page",
  "surface",
  "formula",
  "data",
  "experiment",
  "rule",
  "kind",
  "ends",
];

/** @param {any} value */
const isObject = (value) => typeof value === "object" && value !== null;

/** @type {(one: any, other: any) => boolean} */
export const same = (one, other) =>
  isObject(one) && isObject(other)
    ? Object.keys({ ...one, ...other }).every((key) => same(one[key], other[key]))
    : one === other;

/**
 * Returns `base` with what each side changed in it. Where both changed one value, ours stands.
 * With `keepEdited`, a slide that one side removed stays if the other edited it.
 * @type {(base: any, ours: any, theirs: any, keepEdited?: boolean) => any}
 */
export function merged(base, ours, theirs, keepEdited = false) {
  const all = [base, ours, theirs];
  if (same(base, theirs)) return ours;
  if (same(base, ours)) return theirs;
  if (!all.every(isObject)) return keepEdited && ours === undefined ? theirs : ours;
  if (IDENTITY.some((key) => !same(base[key], ours[key]) || !same(base[key], theirs[key])))
    return ours;
  if (Array.isArray(ours)) {
    const runs = all.every((list) => list.length === ours.length && list.every(isObject));
    return runs ? ours.map((run, i) => merged(base[i], run, theirs[i])) : ours;
  }
  const fields = Object.keys({ ...ours, ...theirs }).map((key) => {
    const merge = key === "slides" ? mergedSlides : merged;
    return [key, merge(base[key], ours[key], theirs[key], key === "slides" && keepEdited)];
  });
  return Object.fromEntries(fields.filter(([, value]) => value !== undefined));
}

/** @type {(base: OwnSlide[], ours: OwnSlide[], theirs: OwnSlide[], keepEdited: boolean) => OwnSlide[]} */
function mergedSlides(base, ours, theirs, keepEdited) {
  const [old, own, other] = [base, ours, theirs].map(
    (slides) => new Map(slides.map((slide) => [slide.id, slide])),
  );
  const kept = (/** @type {Map<string, OwnSlide>} */ slides) =>
    String([...slides.keys()].filter((id) => old.has(id) && own.has(id)));
  // The side that moved slides gives the order, and the other's new slides follow their neighbours.
  const [first, second] = kept(old) === kept(own) ? [other, own] : [own, other];
  const order = [...first.keys()];
  [...second.keys()].forEach((id, i, ids) => {
    if (!order.includes(id)) order.splice(order.indexOf(ids[i - 1]) + 1, 0, id);
  });
  return order.flatMap((id) => merged(old.get(id), own.get(id), other.get(id), keepEdited) ?? []);
}
