"""A table as people really save it gives the clean one's result, or a message naming the cause."""

import io

import numpy as np
import pytest

import landscape as ls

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


@pytest.mark.parametrize("gap", ["", "NA", "?", "n/a", "NaN"])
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
    "only numbers; add a header": "1,2\n3,4\n5,6\n7,8\n9,1\n",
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
    assert "Dropped line 14: it holds the totals of the rows above." in data.notes


def test_doubtful_columns_and_headers_get_a_note():
    counted = [["Patient" if i == 0 else str(i), *row] for i, row in enumerate(ROWS)]
    assert "“Patient” counts the rows" in " ".join(read(text(counted)).notes)
    assert "taken as the header" in read(text(ROWS[1:])).notes[0]
    assert "such as NA, in “soil”" in read(changed(4, 2, "NA")).notes[0]
