import { presenting } from "./dom.js";
import { tr } from "./language.js";
import { mix } from "./numbers.js";
import { ruleOf } from "./rules.js";

/** @type {Record<string, Omit<Theme, "font" | "dark" | "hall" | "small">>} */
const THEMES = {
  light: {
    paper: "#ffffff",
    ink: "#1b2533",
    muted: "#566274",
    rule: "#d9e0e9",
    ramp: [
      [178, 199, 222],
      [250, 252, 254],
    ],
    contour: "#93aac4",
    mask: "#e3d5c0",
  },
  dark: {
    paper: "#10151d",
    ink: "#e8edf4",
    muted: "#a2aebf",
    rule: "#2d3847",
    ramp: [
      [17, 27, 42],
      [70, 89, 116],
    ],
    contour: "#5d7394",
    mask: "#4a3a2a",
  },
};

/** A projector washes out pale lines and shades. @type {Record<string, Partial<Theme>>} */
const FOR_A_HALL = {
  light: {
    muted: "#414c5d",
    rule: "#bcc6d3",
    ramp: [
      [128, 162, 203],
      [252, 253, 255],
    ],
    contour: "#4f6f97",
  },
  dark: {
    muted: "#c0cad8",
    rule: "#465468",
    ramp: [
      [12, 20, 34],
      [88, 112, 146],
    ],
    contour: "#8fa6c8",
  },
};

/**
 * The theme that suits the text colour of the page around the stage.
 * @param {HTMLElement} host
 * @returns {Theme}
 */
export function readTheme(host) {
  const { color, fontFamily } = getComputedStyle(host);
  const dark = Number(color.match(/[\d.]+/)?.[0]) > 128;
  const [name, hall] = [dark ? "dark" : "light", presenting()];
  // A presenter's stage is enlarged 1.2 times at 1280x720, which makes this 16 pixels.
  const small = hall ? 13.5 : 12;
  return { ...THEMES[name], ...(hall && FOR_A_HALL[name]), dark, hall, small, font: fontFamily };
}

/** @type {(theme: Theme, level: number) => number[]} */
export const shade = (theme, level) => mix(theme.ramp[0], theme.ramp[1], level);

/** @type {(color: number[]) => string} */
export const css = (color) => `rgb(${color.map(Math.round).join(",")})`;

/** @param {string} hex */
const channels = (hex) => [1, 3, 5].map((i) => Number.parseInt(hex.slice(i, i + 2), 16));

const DASHES = [[], [7, 6], [1, 5], [10, 5, 1, 5]];

/** A second run of a rule is "GD 2". @type {(all: RunSettings[], layout: PageLayout) => string[]} */
export const labelsOf = (all, layout) =>
  all
    .map(({ rule }) => ruleOf(layout, rule).label)
    .map((rule, index, rules) => {
      const number = rules.slice(0, index + 1).filter((other) => other === rule).length;
      return number > 1 ? tr("{rule} {number}", { rule, number }) : rule;
    });

/**
 * A rule keeps its colour everywhere. A second run of it is dashed, in a spare colour.
 * @type {(all: RunSettings[], layout: PageLayout, theme: Theme) => RunLook[]}
 */
export function looksOf(all, layout, theme) {
  const [rules, { spareColors }] = [all.map(({ rule }) => ruleOf(layout, rule)), layout];
  const [used, labels] = [new Set(rules.map(({ colors }) => colors[0])), labelsOf(all, layout)];
  return rules.map(({ label, colors: own }, index) => {
    const before = rules.slice(0, index).filter((other) => other.label === label).length;
    /** @param {string[]} colors */
    const unlike = ([light]) =>
      Math.min(
        ...[...used].map((other) =>
          Math.hypot(...channels(light).map((part, i) => part - channels(other)[i])),
        ),
      );
    const colors = before ? spareColors.reduce((a, b) => (unlike(b) > unlike(a) ? b : a)) : own;
    used.add(colors[0]);
    return {
      label: labels[index],
      color: colors[Number(theme.dark)],
      dash: DASHES[before % DASHES.length],
    };
  });
}

/** The colours of all runs but the one that is pointed at. @param {Shown} shown */
export const dimmedColors = ({ looks, pointed }) =>
  looks.flatMap(({ color }, i) => (pointed === null || i === pointed ? [] : [color]));

/**
 * Black or white, whichever reads better on a colour.
 * @param {string} hex
 */
export function textOn(hex) {
  const [r, g, b] = channels(hex).map((part) => (part / 255) ** 2.2);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.27 ? "#10151d" : "#ffffff";
}
