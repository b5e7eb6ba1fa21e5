"""`landscape mark`, on codes that the browser's own module has written."""

import csv
import io
import sys
import zlib

import openpyxl
import pytest

from landscape import cli
from landscape.lessons.files import Lecture, Question, Slide
from landscape.lessons.marking import mark_table
from landscape.text.errors import InputError
from tests.support.homework import COURSE, codes_of, solved

RATE, START = COURSE.slides[1], COURSE.slides[4]
PLAIN = Slide(title="Read this", page=RATE.page, scene=RATE.scene)
CHOICE = PLAIN.model_copy(
    update={"title": "=Which?", "question": Question(kind="choice", options=("a", "b"), right=1)}
)
HOMEWORK = Lecture(slides=(PLAIN, RATE, START, CHOICE))
COLUMNS = ["2. The largest stable rate", "3. Never leave the saddle", "4. =Which?"]


@pytest.fixture(scope="module")
def codes():
    students = {
        "all": [None, solved(RATE), solved(START), 1],
        "one": [None, solved(RATE), START.scene.edited("start", [1, -1e-5]), 0],
        "none": [None] * 4,
    }
    return dict(zip(students, codes_of(HOMEWORK, [*students.values()]), strict=True))


def as_csv(rows, encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue().encode(encoding)


def as_workbook(rows):
    book, out = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["About this form"])
    sheet = book.create_sheet("Answers")
    for row in rows:
        sheet.append(row)
    book.save(out)
    return out.getvalue()


def marked(raw, lecture=HOMEWORK):
    return list(csv.reader(io.StringIO(mark_table(lecture, raw).csv.decode("utf-8-sig"))))


def marks_of(*cells, lecture=HOMEWORK):
    *scores, _, problem = marked(as_csv([["name"], ["Ann", *cells]]), lecture)[1][-5:]
    return "".join(scores), problem


def forged(body):
    return f"LS1-{body}z{zlib.crc32(body.encode()):08x}"


def test_a_code_of_this_release_stays_valid(codes):
    assert codes["all"] == "LS1-2ffb7d0p038x15671am1p5k1p5xca0ff31za0a5750f"


@pytest.mark.parametrize(
    "write",
    [
        as_csv,
        as_workbook,
        lambda rows: as_csv(rows, "gb18030"),
        lambda rows: as_csv(rows, "utf-16", delimiter="\t"),
        lambda rows: as_csv(rows, "utf-8-sig", delimiter=";", quoting=csv.QUOTE_ALL),
    ],
)
def test_each_row_comes_back_with_its_marks(codes, write):
    rows = [
        ["学号", "姓名", "作业", "备注"],
        ["007", "王小明", codes["all"], "第一行\n第二行, 还有"],
        ["12", "O'Neil, Ann", "见备注", codes["one"]],
        ["13", "欧阳修远", codes["none"], ""],
        ["14", "李华", "", ""],
    ]
    added = [
        [*COLUMNS, "total", "problem"],
        ["1", "1", "1", "3", ""],
        ["1", "0", "0", "1", ""],
        ["0", "0", "0", "0", ""],
        ["0", "0", "0", "0", "no code"],
    ]
    assert marked(write(rows)) == [row + more for row, more in zip(rows, added, strict=True)]


def test_a_title_above_the_header_and_a_bare_list_of_codes(codes):
    rows = marked(as_csv([["Week 3"], ["name", "code"], ["Ann", ""], ["Bo Li", codes["all"]]]))
    assert [row[-2:] for row in rows[1:]] == [["total", "problem"], ["0", "no code"], ["3", ""]]
    rows = marked(f"{codes['all']}\n{codes['one']}\n".encode())
    assert [row[-2] for row in rows] == ["total", "3", "1"]


@pytest.mark.parametrize(
    "pasted",
    [
        str.upper,
        lambda code: f"Here it is:{code}, thanks!",
        lambda code: f"<p>{code[:20]}<br>{code[20:]}</p>",
        lambda code: f" {code[:9]}\r\n{code[9:30]}\u200b{code[30:]} ".replace("-", "–"),
        lambda code: "".join(chr(ord(letter) + 0xFEE0) for letter in code),
    ],
)
def test_a_code_survives_the_form_that_it_is_pasted_into(codes, pasted):
    assert marks_of(pasted(codes["all"])) == ("111", "")


def test_a_cut_altered_or_foreign_code_scores_nothing_and_says_why(codes):
    code, [foreign] = codes["all"], codes_of(Lecture(slides=COURSE.slides[:1]), [[None]])
    for length in range(6, len(code)):
        assert marks_of(code[:length]) == ("000", "the code is cut short or altered")
    assert marks_of(code.replace("p038", "p039")) == ("000", "the code is cut short or altered")
    assert marks_of(foreign) == ("000", "the code is for another lecture")
    assert marks_of("wells1@example.org") == ("000", "no code")
    assert marks_of(foreign, code) == ("111", "")
    assert marks_of(code, codes["one"]) == ("100", "of several codes, the last was marked")


@pytest.mark.parametrize(
    ("body", "scores", "problem"),
    [
        (f"{RATE.key}0p038n0k0n5000", "100", ""),
        (f"{RATE.key}1e9x{CHOICE.key}1", "001", "slide 2: runs.0.lr: lr must be between"),
        (f"{RATE.key}m0p038", "000", "slide 2: runs.0.lr: lr must be between"),
        (f"{RATE.key}ppp", "000", "slide 2: runs.0.lr: should be a number"),
        (f"{START.key}9km9", "000", "slide 3: start: w₁ must be between"),
        (f"{START.key}1", "000", "slide 3: start: "),
        (f"{CHOICE.key}1xffffff", "001", "1 answer is to an exercise that this lecture does not"),
    ],
)
def test_a_code_made_by_hand_gets_only_the_slides_controls_within_their_ranges(
    body, scores, problem
):
    found = marks_of(forged(body))
    assert (found[0], found[1][: len(problem) or None]) == (scores, problem)


def test_new_words_and_another_order_keep_the_codes_and_a_new_goal_does_not(codes):
    reworded = RATE.model_copy(update={"title": "A", "scene": RATE.scene.edited("view", "3d")})
    assert marks_of(codes["one"], lecture=Lecture(slides=(CHOICE, START, reworded))) == ("001", "")
    harder = RATE.model_copy(update={"goal": RATE.goal.model_copy(update={"within": 130})})
    scores, problem = marks_of(codes["all"], lecture=Lecture(slides=(harder, START, CHOICE)))
    assert (scores, problem[:8]) == ("011", "1 answer")


def test_no_cell_is_run_as_a_formula(codes):
    names = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=A1", "-5", "Ann"]
    rows = marked(as_csv([["name", "code"], *([name, codes["none"]] for name in names)]))
    assert [row[0] for row in rows[1:]] == [*(f"'{name}" for name in names[:5]), "-5", "Ann"]


@pytest.mark.parametrize(
    ("lecture", "raw", "message"),
    [
        (Lecture(slides=(PLAIN,)), b"name", "no goal and no multiple-choice question"),
        (HOMEWORK, b" \n", "is empty"),
        (HOMEWORK, b"PK\3\4broken", "save it as CSV or .xlsx"),
        (HOMEWORK, b"a" * 5_000_001, "larger than the limit"),
    ],
    ids=["nothing to mark", "empty", "damaged", "large"],
)
def test_what_cannot_be_marked_is_refused(lecture, raw, message):
    with pytest.raises(InputError, match=message):
        mark_table(lecture, raw)


def test_the_command_prints_how_many_solved_each(codes, tmp_path, capsys, monkeypatch):
    (tmp_path / "week.json").write_text(HOMEWORK.saved(), "utf-8")
    (tmp_path / "in.csv").write_bytes(as_csv([["name", "code"], *codes.items(), ["late", ""]]))
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "argv", ["", "mark", "week.json", "in.csv", "-o", "out.csv"])
    cli.main()
    printed, bar = capsys.readouterr()
    assert printed.splitlines()[:4] == [
        *(f"{count} of 4 solved  {name}" for count, name in zip("211", COLUMNS, strict=True)),
        "1 of 4 rows have a note in the column 'problem'.",
    ]
    assert "100.0%" in bar
    assert len((tmp_path / "out.csv").read_text("utf-8").splitlines()) == 5
    sys.argv[-1] = "in.csv"
    with pytest.raises(SystemExit):
        cli.main()
    assert "a file of their own" in capsys.readouterr().err
