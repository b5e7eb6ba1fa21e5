// Points as people type them, or paste them from a spreadsheet.

import { changes, h, write } from "../dom.js";
import { tr } from "../language.js";

const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/** @type {(text: string, most: number) => number[]} each x and y in turn. A mistake throws. */
export function readPoints(text, most) {
  const plain = text
    .normalize("NFKC")
    .replace(/[−–]/g, "-")
    .replace(/[\ufeff"]/g, "")
    .replace(/[)\]]\s*[,;]?\s*[([]/g, "\n");
  const lines = plain
    .split(/\r\n?|\n/)
    .map((line) => line.replace(/[()[\]]/g, "").replace(/[,;]\s*$/, ""));
  // Where tabs or semicolons part the cells, a comma is part of a number.
  const parted = lines.every(
    (line) =>
      !line.trim() || /\t/.test(line) || (line.split(";").length === 2 && !/,\s/.test(line)),
  );
  let rows = lines
    .flatMap((line, i) =>
      (parted ? [line] : line.split(";")).map((part) => ({
        line: i + 1,
        cells: part
          .split(parted ? /[\t;]/ : /[\s,]+/)
          .map((cell) => cell.trim())
          .filter(Boolean),
      })),
    )
    .filter(({ cells }) => cells.length);
  const all = rows.flatMap(({ cells }) => cells);
  const commas = all.filter((cell) => /\d,\d/.test(cell));
  const grouped =
    commas.length && commas.every((cell) => /^-?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$/.test(cell));
  if (grouped && !all.some((cell) => /\d\.\d|,\d+,/.test(cell))) {
    throw new Error(
      tr("Is {number} thousands or a decimal? Write it without the comma.", { number: commas[0] }),
    );
  }
  /** @param {string} cell */
  const read = (cell) => {
    const text = grouped ? cell.replaceAll(",", "") : cell.replace(",", ".");
    return NUMBER.test(text) ? Number(text) : Number.NaN;
  };
  const isWord = (/** @type {string} */ cell) => Number.isNaN(read(cell)) && /^\D/.test(cell);
  if (rows.length > 1 && rows[0].cells.every(isWord)) rows = rows.slice(1);
  // Two long rows are every x and every y, perhaps each after its name.
  if (
    rows.length === 2 &&
    rows[0].cells.length > 2 &&
    rows[0].cells.length === rows[1].cells.length &&
    (parted || !/\d,\d.*\s+\d+,\d/.test(plain.split("\n")[0]))
  ) {
    const pairs = rows[0].cells.map((cell, i) => ({
      line: rows[0].line,
      cells: [cell, rows[1].cells[i]],
    }));
    rows = pairs.slice(Number(pairs[0].cells.every(isWord)));
  }
  if (!rows.length) throw new Error(tr("Type a point on each line, as in 1, 5.1."));
  if (rows.length > most)
    throw new Error(tr("A line takes up to {limit} points.", { limit: most }));
  return rows.flatMap(({ line, cells }) => {
    if (cells.length !== 2) throw new Error(tr("Line {line} should have an x and a y.", { line }));
    const bad = cells.find((cell) => !(Math.abs(read(cell)) <= 1e6));
    if (!bad) return cells.map(read);
    throw new Error(
      tr("Line {line}: “{cell}” is not a number within ±1,000,000.", {
        line,
        cell: bad.slice(0, 20),
      }),
    );
  });
}

/** @type {import("./form.js").Maker<PointsBox>} */
export function pointsBox(editor, { most }) {
  const label = tr("Points x, y: type or paste");
  const box = h("textarea", {
    class: "box",
    rows: 5,
    maxlength: 5000,
    "aria-label": label,
    spellcheck: "false",
  });
  const [note, changed] = [h("small", { class: "mistake", role: "status" }), changes()];
  box.oninput = () => {
    try {
      const points = readPoints(box.value, most);
      changed(String(points));
      editor.commit("points", points);
      editor.commit("window", null);
      write(note, "");
    } catch (error) {
      write(note, /** @type {Error} */ (error).message);
    }
  };
  return {
    element: h("div", { class: "field" }, h("span", {}, label), box, note),
    show() {
      const points = editor.scene().points ?? [];
      if (!changed(String(points))) return;
      box.value = points
        .map((value, i) => value + (i % 2 ? "\n" : ", "))
        .join("")
        .trim();
      write(note, "");
    },
  };
}
