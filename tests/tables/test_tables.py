"""A table as people really save it gives the clean one's result, or a message naming the cause."""

import io
import subprocess
import sys
import zipfile

import numpy as np
import openpyxl
import pytest

import landscape as ls
from tests.support import spreadsheets

ROWS = [
    ["length", "width", "soil", "kind"],
    *(
        [f"{1.5 + 0.25 * i}", f"{1000.5 - 3 * i * i}", ["clay", "sand"][i % 2], "abc"[i % 3]]
        for i in range(12)
    ),
]


def text(rows=ROWS, separator=",", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


def read(content, **options):
    raw = content.encode() if isinstance(content, str) else content
    return ls.read_table(io.BytesIO(raw), **options)


def changed(line, column, value):
    rows = [list(row) for row in ROWS]
    rows[line - 1][column] = value
    return text(rows)


def workbook(*sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.remove(book.worksheets[0])
    book.save(file)
    return file.getvalue()


def zipped(content):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", content)
    return file.getvalue()


def one_column(cells, separator=";"):
    """A file with those cells as its only feature."""
    rows = [[f'"{cell}"', "ab"[i % 2]] for i, cell in enumerate(cells)]
    return text([["x", "y"], *rows], separator)


def quoted(rows):
    return [[f'"{cell}"' if cell[0].isalpha() else cell for cell in row] for row in rows]


def test_the_clean_file(tmp_path):
    (path := tmp_path / "plants.csv").write_text(text())
    data = ls.read_table(path, target="kind")
    assert data.feature_names == ("length", "width", "soil = clay", "soil = sand")
    assert data.features[:2].tolist() == [[1.5, 1000.5, 1, 0], [1.75, 997.5, 0, 1]]
    assert (data.classes, data.targets[:4].tolist()) == (("a", "b", "c"), [0, 1, 2, 0])
    regression = ls.read_table(str(path), target=" Width")
    assert (regression.classes, regression.targets[1]) == ((), 997.5)


FORMS = {
    "tabs": text(separator="\t"),
    "semicolons and decimal commas": text(separator=";").replace(".", ","),
    "grouped thousands": text(separator=";").replace(".", ",").replace("1000,", "1.000,"),
    "quoted decimal commas": text([[f'"{c}"' for c in row] for row in ROWS]).replace(".", ","),
    "BOM and CRLF": text(end="\r\n").encode("utf-8-sig"),
    "old Mac": text(end="\r"),
    "UTF-16": text(separator="\t", end="\r\n").encode("utf-16"),
    "UTF-16 without a BOM": text().encode("utf-16-le"),
    "a title": "Plants, spring survey\n\n" + text(),
    "a padded title": "Plants,,,\n,,,\n" + text(),
    "Excel's hint": "sep=;\n" + text(separator=";"),
    "blank rows": text(end="\n\n,,,\n"),
    "trailing separators": text(end=",,\n"),
    "spaces": text(separator=" , "),
    "row numbers": text([[str(i or ""), *row] for i, row in enumerate(ROWS)]),
    "a constant column": text([["7" if i else "plot", *row] for i, row in enumerate(ROWS)]),
    "a column of names": text([[f"p{i}", *row] for i, row in enumerate(ROWS)]),
    "a repeated header": text([*ROWS[:6], ROWS[0], *ROWS[6:]]),
    "a label in capitals": changed(5, 3, "A"),
    "a label with a full stop": changed(5, 3, "a."),
    "remarks": text([[*row, "checked" if i else "Remarks"] for i, row in enumerate(ROWS)]),
    "single spaces": text(separator=" "),
    "aligned with spaces": text([[cell.rjust(9) for cell in row] for row in ROWS], ""),
    "spaces and a tab": text([["  ".join(row[:3]), row[3]] for row in ROWS], "\t"),
    "uneven tabs": text(separator="\t").replace("\tclay", "\t\tclay"),
    "spaces and decimal commas": text(separator=" ").replace(".", ","),
    "spaces under a long title": "Plants of the spring survey of 2024\n" + text(separator=" "),
    "NumPy's header": "# " + text(separator=" "),
    **{
        f"R's write.table with {separator!r}": text(
            quoted([ROWS[0], *([f'"{7 * i % 13}"', *row] for i, row in enumerate(ROWS) if i)]),
            separator,
        )
        for separator in " \t,"
    },
    "R's row names": text(
        quoted(
            [ROWS[0], *([f'plant \\"{i} a\\", north', *row] for i, row in enumerate(ROWS) if i)]
        ),
        " ",
    ),
    "titles with commas": "Plants, spring, north\nBy Ann, Bo, Cy\n"
    + text(separator=";").replace(".", ","),
    "a title with a year": "Survey,2024,,\n" + text(),
    "names for groups of columns": "size,size,site,site\n" + text(),
    "a row of units": text([ROWS[0], ["cm", "mm", "", ""], *ROWS[1:]]),
    "a heading between rows": text([*ROWS[:6], ["Second plot"], *ROWS[6:]]),
    "footnotes": text() + "\nSource: Ann, 2024\nAll rights reserved\n",
    "a margin": text([["", *row] for row in ROWS]),
    "tags with bars": text([[f"t{i}|u|v" if i else "tags", *row] for i, row in enumerate(ROWS)]),
    "a cell of two lines": text([[f'"p\n{i}"' if i else "x", *row] for i, row in enumerate(ROWS)]),
    "sparse notes": text([[*ROWS[0], "notes"], [*ROWS[1], "wet"], [*ROWS[2], "dry"], *ROWS[3:]]),
    "unnamed notes": text([[*row, "wet" if i == 3 else ""] for i, row in enumerate(ROWS)]),
    "a workbook": workbook(ROWS),
    "a workbook's second sheet": workbook([["Read me"]], [["Plants"], [], *ROWS]),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_it_is_really_saved_gives_the_clean_result(form):
    clean, data = read(text()), read(FORMS[form])
    assert (data.feature_names, data.classes) == (clean.feature_names, clean.classes)
    assert data.features.tolist() == clean.features.tolist()
    assert data.targets.tolist() == clean.targets.tolist()


@pytest.mark.parametrize(
    ("encoding", "header", "labels"),
    [
        ("gbk", "花萼长度,品种", ("山鸢尾", "变色鸢尾")),
        ("gbk", "身高,结果", ("是", "否")),
        ("utf-16", "长,类", ("甲", "乙")),
        ("cp1252", "Größe,Art", ("groß", "süß")),
    ],
)
def test_other_encodings_keep_their_text(encoding, header, labels):
    content = header + "\n" + "".join(f"{i}.5,{labels[i % 2]}\n" for i in range(10))
    data = read(content.encode(encoding))
    assert (*data.feature_names, data.target_name) == tuple(header.split(","))
    assert set(data.classes) == set(labels)
    assert any("If names look garbled" in note for note in data.notes) != encoding.startswith("utf")


@pytest.mark.parametrize("gap", ["", "NA", "?", "n/a", "NaN", ".", "..", "–", "#NV", "#DIV/0!"])
@pytest.mark.parametrize("column", [0, 2, 3])
def test_a_row_with_a_gap_is_dropped_aloud(gap, column):
    data = read(changed(4, column, gap))
    assert "Dropped 1 of 12 rows for gaps: line 4." in " ".join(data.notes)
    assert data.features.tolist() == np.delete(read(text()).features, 2, axis=0).tolist()


def test_a_column_that_is_constant_in_the_training_rows_is_not_divided_by_zero():
    clean = read(text())
    odd = ["rare", *(str(0.1 + (i == clean.is_test.argmax())) for i in range(12))]
    data = read(text([[cell, *row] for cell, row in zip(odd, ROWS, strict=True)]))
    assert np.abs(data.train.x[:, 0]).max() < 1e-12
    assert np.abs(data.test.x[:, 0]).max() == pytest.approx(1)


COMMAS = "x;y\n" + "".join(f"{i},250;{'ab'[i % 2]}\n" for i in range(1, 9))


def test_an_ambiguous_comma_is_asked_about():
    with pytest.raises(ls.InputError, match="1,250 on line 2 may have a decimal comma"):
        read(COMMAS)
    assert [read(COMMAS, decimal=mark).features[0, 0] for mark in ",."] == [1.25, 1250]


REFUSALS = {
    "needs a header and rows": "",
    "at least two columns": "x\n1\n2\n",
    "line 2 has 2 cells, but line 1 has 1": "x\n1,5\n1,6\n2,5\n2,6\n3,5\n",
    "line 2 has 6 cells, but line 1 has 4": text().replace(".", ","),
    "line 3 has a quotation mark": changed(3, 2, '"sand'),
    "line 4 has a quotation mark": text()
    .replace("2.0,988.5,clay", '2.0,988.5,"')
    .replace("2.25,973.5,sand", '2.25,973.5,"'),
    "line 2 has 4 cells, but line 1 has 3": "area,price,y\n"
    + "".join(f"{50 + i},${120 + i},500,{i % 2}\n" for i in range(8)),
    "0 complete rows": "x,y,z\n1,,a\n,2,b\n3,4,\n",
    "line 3 has “10²” among": changed(3, 0, "10²"),
    "line 3 has “1,75” among": changed(3, 0, '"1,75"'),
    "line 2 has “.5” but line 4 has “€7”": one_column(["$5", "$6", "€7", "$8", "$9"]),
    "line 2 has “5%” but line 4 has “7”": one_column(["5%", "6%", "7", "8%", "9%"]),
    "1.125 on line 2 may have a decimal point": one_column(["1.125", "840", "2.375", "990"]),
    "1,553 € on line 2 may have a decimal comma": one_column([f"1,55{i} €" for i in (3, 4, 5, 6)]),
    "unpacks to more than the limit": zipped(b" " * 31_000_000),
    "nor a workbook that can be read": workbook(ROWS)[:-200],
    "no sheet of the workbook holds a table": workbook([["Read me"]]),
    "line 3 has “1.7S” among the numbers of “length”": changed(3, 0, "1.7S"),
    "line 3 has 5 cells": changed(3, 0, "1,75"),
    "line 3 has a number beyond": changed(3, 0, "1e999"),
    "needs at least 4": text(ROWS[:3]),
    "only one value": text().replace(",b\n", ",a\n").replace(",c\n", ",a\n"),
    "30 classes, and the limit is 20": "x,y\n" + "".join(f"{i},c{i}\n" for i in range(30)),
    "limit of 5 MB": b"1,2\n" * 1_300_000,
    "limit is 20,000": b"x,y\n" + b"1,2\n" * 20_001,
    "limit is 200": text([[f"c{i}" for i in range(201)], *[["1"] * 201] * 5]),
    "not plain text": b"PK\x03\x04" + bytes(range(256)) * 20,
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_a_file_that_cannot_be_used_names_the_cause(cause):
    with pytest.raises(ls.InputError, match=cause):
        read(REFUSALS[cause])


def test_a_missing_file_or_column_is_named(tmp_path):
    with pytest.raises(ls.InputError, match="No such file"):
        ls.read_table(tmp_path / "none.csv")
    with pytest.raises(ls.InputError, match="no column 'sort'; the file has length, width"):
        read(text(), target="sort")


def test_a_row_of_totals_is_dropped_aloud():
    sums = [str(sum(float(row[i]) for row in ROWS[1:])) for i in (0, 1)]
    data = read(text([*ROWS, [*sums, "Total", "all"]]))
    assert data.features.tolist() == read(text()).features.tolist()
    assert data.classes == ("a", "b", "c")
    assert "Dropped 1 of 13 rows as totals or averages: line 14." in data.notes


def test_doubtful_columns_and_headers_get_a_note():
    counted = [["Patient" if i == 0 else str(i), *row] for i, row in enumerate(ROWS)]
    assert "“Patient” counts the rows" in " ".join(read(text(counted)).notes)
    assert "holds -999" in " ".join(read(changed(4, 0, "-999")).notes)
    assert "such as NA, in “soil”" in read(changed(4, 2, "NA")).notes[0]


def test_a_workbook_may_hold_a_cell_in_its_far_corner():
    book, file = openpyxl.load_workbook(io.BytesIO(workbook(ROWS))), io.BytesIO()
    book.active["XFD1048576"] = 1
    book.save(file)
    assert read(file.getvalue()).features.tolist() == read(text()).features.tolist()


def test_a_workbook_that_repeats_a_long_text_is_refused():
    with pytest.raises(ls.InputError, match="unpacks to more than the limit"):
        read(workbook([["long" * 250] * 200] * 160))


def test_a_word_in_a_measured_target_does_not_make_it_classes():
    with pytest.raises(ls.InputError, match="line 3 has “tall” among the numbers of “length”"):
        read(changed(3, 0, "tall"), target="length")


def test_no_decimal_mark_changes_the_numbers_of_a_workbook():
    file = workbook([["x", "typed", "y"], *([i + 0.125, f"{i},5", i % 2] for i in range(1, 9))])
    for decimal in "auto", ",":
        assert read(file, decimal=decimal).features[0].tolist() == [1.125, 1.5]


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("locale", spreadsheets.LOCALES)
def test_a_sheet_saved_by_libreoffice_gives_the_numbers_that_were_put_in(locale, suffix):
    data, style = ls.read_table(spreadsheets.FOLDER / f"{locale}.{suffix}"), spreadsheets.LOCALES
    header, answers = style[locale]["header"], style[locale]["words"][-2:]
    assert (data.feature_names, data.target_name) == (tuple(header[2:7]), header[7])
    np.testing.assert_allclose(data.features, spreadsheets.NUMBERS, rtol=1e-12)
    assert [data.classes[y] for y in data.targets] == answers * 6
    assert "Dropped 2 of 14 rows as totals or averages: lines 16, 17." in data.notes


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
@pytest.mark.parametrize("locale", spreadsheets.RATINGS)
def test_a_sorted_sheet_saved_by_libreoffice_loses_only_its_totals(locale, suffix):
    header, ratings, *_ = spreadsheets.RATINGS[locale]
    data = ls.read_table(spreadsheets.FOLDER / f"houses-{locale}.{suffix}", target=header[0])
    assert data.features.tolist() == spreadsheets.HOUSES
    assert [data.classes[y] for y in data.targets] == np.repeat(ratings, 4).tolist()
    assert "Dropped 4 of 16 rows as totals or averages: lines 6, 11, 16, 17." in data.notes


NUMERALS = {
    "296.108,84 €": 296108.84,
    "€ 1.234,5": 1234.5,
    "-1.234,50\u00a0€": -1234.5,
    "($3,891.16)": -3891.16,
    "$ (3,891.16)": -3891.16,
    "(3 891,16 €)": -3891.16,
    "-$5.25": -5.25,
    "$-5.25": -5.25,
    "1.234,50-": -1234.5,
    "−0,5": -0.5,
    "75,2%": 0.752,
    "75,2\u202f%": 0.752,
    "(7.5%)": -0.075,
    "1\u00a0234,5": 1234.5,
    "1\u202f234\u202f567": 1234567,
    "CHF 1’234.50": 1234.5,
    "Fr. 1'200.–": 1200,
    "12,- €": 12,
    "1,234.50 EUR": 1234.5,
    "R$ 1.234,50": 1234.5,
    "₹12,34,567.50": 1234567.5,
    "￥１２００": 1200,
    "1200元": 1200,
    "$ -": 0,
    "1,5E-03": 0.0015,
    "+.5": 0.5,
    "3504.": 3504,
}


@pytest.mark.parametrize("numeral", NUMERALS)
def test_a_number_is_read_as_it_is_meant(numeral):
    data = read(one_column([numeral, "1", "0", "-1"]))
    assert data.features[:, 0].tolist() == pytest.approx([NUMERALS[numeral], 1, 0, -1], rel=1e-15)


@pytest.mark.parametrize(("cell", "separator"), [("1.100 €", ";"), ("1.100", ","), ("$1,100", ",")])
def test_beside_a_whole_number_a_padded_one_has_thousands(cell, separator):
    data = read(one_column([cell, "840", "950", "700"], separator))
    assert data.features[:, 0].tolist() == [1100, 840, 950, 700]
    assert f"Read {cell} on line 2 as 1100." in data.notes[0]


@pytest.mark.parametrize(
    ("form", "separator"),
    [
        *((form, ",") for form in ("${}", "£{}", "¥{}", "￥{}", "US$ {}", "{}元", "{}")),
        *(("${}", separator) for separator in ";\t"),
    ],
)
@pytest.mark.parametrize("last", [310_000, 310_125])
def test_a_price_has_thousands(form, separator, last):
    prices = [127_000, 98_500, 254_900, last]
    data = read(one_column([form.format(f"{price:,}") for price in prices], separator))
    assert data.features[:, 0].tolist() == prices
    assert "on line 2 as 127000. If that is wrong, set the decimal mark." in data.notes[0]


@pytest.mark.parametrize("form", ["{}.{} €", "€{},{}", "{},{} EUR", "R$ {}.{}"])
def test_round_prices_have_thousands_with_either_mark(form):
    data = read(one_column([form.format(127 + i, f"{250 * i:03}") for i in range(4)], ","))
    assert data.features[:, 0].tolist() == [127_000, 128_250, 129_500, 130_750]


@pytest.mark.parametrize("form", ["1,55{} €", "R$ 5,79{}", "12,50{}%", "$3.45{}"])
def test_a_price_of_fuel_or_a_share_is_asked_about(form):
    with pytest.raises(ls.InputError, match="set the decimal mark"):
        read(one_column([form.format(digit) for digit in (3, 5, 7, 9)], ","))


def test_numbers_with_units_tell_the_decimal_mark_of_other_columns():
    rows = [[f"1.10{i} €", f"1,55{i} €", f"7{i},2%", "ab"[i % 2]] for i in range(6)]
    data = read(text([["rent", "fuel", "share", "y"], *rows], ";"))
    assert data.features[3].tolist() == pytest.approx([1103, 1.553, 0.732])


def test_semicolons_are_found_where_every_cell_has_a_comma():
    rows = [[f"{i + 1}.{j % 10}50,25 €" for j in range(17)] for i in range(30)]
    data = read(text([[f"c{j}" for j in range(17)], *rows], ";"))
    assert (data.features.shape, data.features[1, 2]) == ((30, 16), 2250.25)


def test_a_word_for_a_gap_is_a_gap_only_among_numbers():
    assert len(read(changed(4, 0, "unknown")).targets) == 11
    assert "soil = unknown" in read(changed(4, 2, "unknown")).feature_names


def test_plus_and_minus_are_classes():
    data = read(text([["x", "y"], *([f"{i}.5", "+--?"[i % 4]] for i in range(8))]))
    assert (data.classes, data.targets.tolist()) == (("+", "-"), [0, 1, 1, 0, 1, 1])


def summed(label, rows, functions=(np.sum, np.sum)):
    numbers = np.array([row[:2] for row in rows], float).T
    return [*(f"{f(x):.2f}" for f, x in zip(functions, numbers, strict=True)), label, "a"]


BODY = ROWS[1:]
SUMMED = {
    **{
        label: [*BODY, summed(label, BODY, (np.sum, np.mean))]
        for label in ("Total", "Gesamtsumme:", "Total général", "合计", "All plots", "Σ")
    },
    **{
        label: [*BODY, summed(label, BODY, (np.mean, np.mean))]
        for label in ("Average", "Mittelwert", "Moyenne", "平均值")
    },
    "stale figures": [*BODY, ["1", "2", "TOTAL", "a"]],
    "on top": [summed("World", BODY), *BODY],
    "statistics": BODY
    + [summed(f.__name__, BODY, (f, f)) for f in (np.sum, np.mean, np.median, np.std, min, max)],
    "subtotals": [
        *BODY[:5],
        summed("North Total", BODY[:5]),
        *BODY[5:],
        summed("South Total", BODY[5:]),
        summed("Grand Total", BODY),
    ],
    "subtotals above their rows": [
        *(summed("小计", BODY[:5]), *BODY[:5]),
        *(summed("小计", BODY[5:]), *BODY[5:]),
    ],
}


@pytest.mark.parametrize("form", SUMMED)
def test_rows_that_sum_up_others_are_dropped_aloud(form):
    data = read(text([ROWS[0], *SUMMED[form]]))
    assert data.features.tolist() == read(text()).features.tolist()
    assert "totals or averages" in " ".join(data.notes)


def test_total_may_stand_under_a_column_of_ids():
    rows = [[str(i or "id"), *row] for i, row in enumerate(ROWS)]
    data = read(text([*rows, ["Total", *summed("", BODY)[:2], "", ""]]))
    assert data.features.tolist() == read(text()).features.tolist()


@pytest.mark.parametrize("word", ["average", "Total", "Max", "Total Recall"])
def test_a_category_is_not_taken_for_a_summary(word):
    assert len(read(text().replace("sand", word)).targets) == 12
    assert len(read(changed(6, 2, word)).targets) == 12
    rows = [[["1", "2", "3", word][i % 4], str(i % 2), str(i % 3 // 2)] for i in range(24)]
    assert len(read(text([["group", "x", "y"], *rows])).targets) == 24


def rated(labels, columns=2):
    """Returns a row of random measurements for each label, with the label last."""
    numbers = np.random.default_rng(0).normal(50, 10, (len(labels), columns)).round(1)
    return [[*map(str, row), label] for row, label in zip(numbers, labels, strict=True)]


def summary(label, rows, function=np.sum):
    figures = function(np.array([row[:-1] for row in rows], float), 0)
    return [*(f"{figure:.2f}" for figure in figures), label]


def assert_reads_as(rows, expected):
    """Checks that just the expected rows are read, with their label as target and as feature."""
    content = text([["x", "y", "rating"], *rows])
    classes, regression = read(content), read(content, target="y")
    assert classes.features.tolist() == [[float(x), float(y)] for x, y, _ in expected]
    assert [classes.classes[y] for y in classes.targets] == [row[2] for row in expected]
    assert regression.targets.tolist() == [float(row[1]) for row in expected]
    dropped = [note.partition(":")[0] for note in classes.notes if "Dropped" in note]
    count = len(rows) - len(expected)
    assert dropped == [f"Dropped {count} of {len(rows)} rows as totals or averages"][:count]


@pytest.mark.parametrize("label", ["Average", "Total", "Media", "Max", "Above Average", "合计"])
@pytest.mark.parametrize("count", [1, 2, 3, 40])
@pytest.mark.parametrize("place", [0, 40, 80])
def test_a_table_sorted_by_a_label_keeps_its_rows(label, count, place):
    labels = ["Good"] * 40 + ["Poor"] * 40
    rows = rated([*labels[:place], *[label] * count, *labels[place:]])
    assert_reads_as(rows, rows)


WITH_SUMMARIES = {
    "a total below": lambda rows: [*rows, summary("Total", rows)],
    "a total above": lambda rows: [summary("Total", rows), *rows],
    "a total and a mean": lambda rows: [
        *rows,
        summary("Total", rows),
        summary("Average", rows, np.mean),
    ],
    "a mean and a total": lambda rows: [
        *rows,
        summary("Average", rows, np.mean),
        summary("Total", rows),
    ],
    "subtotals and a total of one name": lambda rows: [
        *(*rows[:30], summary("Total", rows[:30])),
        *(*rows[30:], summary("Total", rows[30:])),
        summary("Total", rows),
    ],
    "a sum and a mean for each group": lambda rows: [
        *(*rows[:30], summary("Sum", rows[:30]), summary("Mean", rows[:30], np.mean)),
        *(*rows[30:], summary("Sum", rows[30:]), summary("Mean", rows[30:], np.mean)),
    ],
    "nested subtotals, one of a single row": lambda rows: [
        *(*rows[:1], summary("Ulm Total", rows[:1])),
        *(*rows[1:30], summary("Rom Total", rows[1:30])),
        summary("South Total", rows[:30]),
        *(*rows[30:], summary("North Total", rows[30:])),
        summary("Grand Total", rows),
    ],
}


@pytest.mark.parametrize("form", WITH_SUMMARIES)
@pytest.mark.parametrize("label", ["Average", "Total"])
@pytest.mark.parametrize("count", [2, 40])
@pytest.mark.parametrize("order", ["first", "last", "shuffled"])
def test_real_summaries_are_told_from_a_class_beside_them(form, label, count, order):
    labels = [label] * count + ["Good"] * 20 + ["Poor"] * 20
    if order == "shuffled":
        labels = np.random.default_rng(1).permutation(labels).tolist()
    rows = rated(labels[::-1] if order == "last" else labels)
    assert_reads_as(WITH_SUMMARIES[form](rows), rows)


@pytest.mark.parametrize("highest", [1, 5])
def test_small_whole_numbers_are_not_taken_for_sums_by_chance(highest):
    random = np.random.default_rng(0)
    for _ in range(40):
        labels = random.permutation(["Average"] * 3 + ["Max"] + ["Good", "Poor"] * 8)
        rows = [[*map(str, random.integers(highest + 1, size=2)), label] for label in labels]
        data = read(text([["x", "y", "rating"], *rows, summary("Total", rows)]))
        assert [data.classes[y] for y in data.targets] == labels.tolist()


def test_a_class_whose_score_is_the_mean_keeps_its_rows():
    scores = {"Good": "3.5", "Poor": "1.5", "Average": "2.5"}
    rows = [[score, label] for label, score in scores.items() for _ in range(5)]
    assert np.bincount(read(text([["score", "rating"], *rows])).targets).tolist() == [5, 5, 5]


@pytest.mark.parametrize("header", [[], [["rating", "sold"]]])
@pytest.mark.parametrize("count", [2, 3, 20])
def test_a_sorted_table_of_text_keeps_its_rows(header, count):
    rows = [["Average", "no"]] * count + [["Good", "yes"], ["Good", "no"]] * 10
    rows += [["Total", "yes"]] * count
    assert read(text([*header, *rows])).features.sum(0).tolist() == [count, 20, count]


def test_a_word_among_counts_is_not_taken_for_units_when_it_comes_first():
    rows = [[rooms, "ab"[i % 2]] for rooms in ("4+", "3", "2", "1") for i in range(4)]
    data = read(text([["rooms", "y"], *rows]))
    assert (data.feature_names[-1], data.features.sum(0).tolist()) == ("rooms = 4+", [4] * 4)


FIRST_ROWS = {
    "a rare class": [["7.5", "3.25", "rare"], *rated(["a", "b"] * 6)],
    "two years": [[str(1950 + i), str(1990 + 2 * i), "ab"[i % 2]] for i in range(13)],
}


@pytest.mark.parametrize("form", FIRST_ROWS)
def test_an_odd_first_row_is_not_taken_for_a_header(form):
    rows = FIRST_ROWS[form]
    assert read(text(rows)).features.tolist() == [[float(x), float(y)] for x, y, _ in rows]


def test_a_row_number_is_not_taken_for_a_count_of_the_rows_above():
    rows = [[str(i), *row] for i, row in enumerate(rated(["Min"] * 6 + ["Max"], columns=1))]
    assert len(read(text([["n", "x", "kind"], *rows])).targets) == 7


def test_many_dropped_rows_are_counted():
    rows = [row for i, data in enumerate(BODY) for row in ([f"Plot {i}"], data)]
    assert read(text([ROWS[0], *rows])).notes[0] == (
        "Dropped 12 of 25 rows as titles, headings or footnotes: lines 2, 4, 6, 8, 10, …."
    )


@pytest.mark.parametrize("separator", [",", ";", " ", "\t"])
@pytest.mark.parametrize("columns", [slice(4), slice(2), slice(2, 4)])
def test_a_file_with_no_header_keeps_every_row(separator, columns):
    rows = [row[columns] for row in ROWS]
    named, data = read(text(rows)), read(text(rows[1:], separator))
    assert data.features.tolist() == named.features.tolist()
    assert data.targets.tolist() == named.targets.tolist()
    assert "not a header" in data.notes[0]


@pytest.mark.parametrize("names", [["0", "1", "2", "3"], ["2020", "2025", "soil", "kind"]])
def test_a_header_may_hold_numbers(names):
    data = read(text([names, *BODY]))
    assert (len(data.targets), data.feature_names[0]) == (12, names[0])
    assert "Line 1 is taken as the header" in data.notes[0]


def test_a_repeated_header_is_skipped_aloud_in_a_file_of_text():
    data = read(text([row[2:] for row in [*ROWS[:6], ROWS[0], *ROWS[6:]]]))
    assert (len(data.targets), data.target_name) == (12, "kind")
    assert "Dropped 1 of 14 rows as titles, headings or footnotes: line 7." in data.notes


def test_a_passenger_list_keeps_its_measurements():
    rows = [
        [
            *(str(i % 2), f'"Doe, Mr. No {i}"', "" if i % 10 == 9 else str(20 + i)),
            *(f"PC {17000 + i}" if i % 4 == 0 else str(113000 + i), f"{7.25 + i}"),
            *("C85" if i % 5 == 0 else "", "SCQ"[i % 3]),
        ]
        for i in range(60)
    ]
    header = ["Survived", "Name", "Age", "Ticket", "Fare", "Cabin", "Port"]
    data = read(text([header, *rows]), target="Survived")
    assert data.feature_names == ("Age", "Fare", "Port = C", "Port = Q", "Port = S")
    assert data.features[:, 1].tolist() == [7.25 + i for i in range(60) if i % 10 != 9]
    assert "Left out “Ticket”: it has 60 different texts, such as “PC 17056”." in data.notes


def test_importing_the_package_loads_no_table_library():
    program = (
        "import sys, landscape.views.page; "
        "print({'pyarrow', 'pandas', 'openpyxl'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
