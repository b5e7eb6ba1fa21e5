import { tr } from "./language.js";
import { mix } from "./numbers.js";

/** @type {Record<string, Omit<Theme, "font" | "dark">>} */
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

/**
 * The theme that suits the text colour of the page around the stage.
 * @param {HTMLElement} host
 * @returns {Theme}
 */
export function readTheme(host) {
  const { color, fontFamily } = getComputedStyle(host);
  const dark = Number(color.match(/[\d.]+/)?.[0]) > 128;
  return { ...THEMES[dark ? "dark" : "light"], dark, font: fontFamily };
}

/** @type {(theme: Theme, level: number) => number[]} */
export const shade = (theme, level) => mix(theme.ramp[0], theme.ramp[1], level);

/** @type {(color: number[]) => string} */
export const css = (color) => `rgb(${color.map(Math.round).join(",")})`;

const DASHES = [[], [7, 6], [1, 5], [10, 5, 1, 5]];

/**
 * A rule keeps its colour everywhere. A second run of it is "GD 2", and dashed.
 * @param {RunSettings[]} all
 * @param {Record<string, RuleData>} rules
 * @param {Theme} theme
 * @returns {RunLook[]}
 */
export function looksOf(all, rules, theme) {
  return all.map(({ rule }, index) => {
    const before = all.slice(0, index).filter((other) => other.rule === rule).length;
    return {
      label: before
        ? tr("{rule} {number}", { rule: rules[rule].label, number: before + 1 })
        : rules[rule].label,
      color: rules[rule].colors[Number(theme.dark)],
      dash: DASHES[before % DASHES.length],
    };
  });
}

/**
 * Black or white, whichever reads better on a colour.
 * @param {string} hex
 */
export function textOn(hex) {
  const [r, g, b] = [1, 3, 5].map((i) => (Number.parseInt(hex.slice(i, i + 2), 16) / 255) ** 2.2);
  return 0.2126 * r + 0.7152 * g + 0.0722 * b > 0.27 ? "#10151d" : "#ffffff";
}
