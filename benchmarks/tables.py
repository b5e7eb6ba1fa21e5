"""Reading the largest tables that are allowed: `python -m benchmarks.tables`."""

import io
import time

import numpy as np
import openpyxl

import landscape as ls

ROUNDS = 3


def text(cells, separator=","):
    header = [f"c{i}" for i in range(len(cells[0]))]
    return "\n".join(separator.join(map(str, row)) for row in [header, *cells]).encode()


def workbook(cells):
    book, file = openpyxl.Workbook(write_only=True), io.BytesIO()
    sheet = book.create_sheet()
    for row in [[f"c{i}" for i in range(len(cells[0]))], *cells]:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def files():
    random = np.random.default_rng(0)
    yield "12,400 × 200 digits", text(random.integers(10, size=(12_400, 200)).tolist())
    yield "20,000 × 26 decimals", text(random.normal(size=(20_000, 26)).round(6).tolist())
    prices = random.uniform(1e3, 1e5, size=(20_000, 17))
    german = str.maketrans(",.", ".,")
    yield (
        "20,000 × 17 prices in euros",
        text([[f"{p:,.2f} €".translate(german) for p in row] for row in prices], ";"),
    )
    yield (
        "20,000 × 20 decimals in a workbook",
        workbook(random.normal(size=(20_000, 20)).round(3).tolist()),
    )


def seconds(raw):
    """Of processor time, which other programs disturb less than the clock's."""
    began = time.process_time()
    ls.read_table(io.BytesIO(raw))
    return time.process_time() - began


def main():
    for name, raw in files():
        first, *later = (seconds(raw) for _ in range(1 + ROUNDS))
        print(
            f"{name}, {len(raw) / 1e6:.1f} MB: "
            f"{np.median(later):.2f} s, and {first:.2f} s the first time"
        )


if __name__ == "__main__":
    main()
