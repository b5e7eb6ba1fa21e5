"""The surface that points make, and the reading of typed or pasted points."""

import numpy as np
import pytest
from numpy.testing import assert_allclose

import landscape as ls
from landscape.export.pictures.contents import contents
from landscape.figures.scales import loss_axis
from landscape.scenes.links import read_link
from landscape.surfaces.fitting import describe_fit
from landscape.views.registry import PAGES
from tests.support.node import in_node
from tests.support.races import from_server, in_browser

CLOUDS = [
    [(1, 5.1), (2, 7.9), (3, 11.2)],
    [(1990, 3e5), (2000, 4.1e5), (2010, 7e5), (2020, 9e5)],
    [(0.001, -0.002), (0.003, 0.001)],
    np.random.default_rng(0).normal(size=(30, 2)).tolist(),
]


@pytest.mark.parametrize("standardize", [False, True])
@pytest.mark.parametrize("points", CLOUDS)
def test_the_loss_is_the_mean_squared_error_and_the_window_holds_its_minimum(points, standardize):
    surface, (x, y) = ls.fit_line(points, standardize), np.transpose(points)
    x = (x - x.mean()) / x.std() if standardize else x
    for w, b in surface.grid(3).reshape(-1, 2):
        assert surface.loss((w, b)) == pytest.approx(np.mean((w * x + b - y) ** 2), rel=1e-9)
    assert surface.beyond(np.polyfit(x, y, 1)) < -0.2


YEARS = range(2018, 2023)
MEASURED = [
    *CLOUDS,
    [(10, 100), (20, 104), (30, 109), (40, 113)],
    [*zip(YEARS, [21, 23.9, 26, 28.9, 31], strict=True)],
    [*zip(YEARS, [1e5, 100333.31, 100666.7, 101000, 101333.3], strict=True)],
    [*zip(range(202401, 202406), [0.31, 0.27, 0.26, 0.2, 0.19], strict=True)],
    [(year, year / 3 - 650) for year in YEARS],
]


def read(text):
    return float(text.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789")).replace("×10", "e"))


@pytest.mark.parametrize("points", MEASURED)
def test_the_written_minimum_is_polyfits_line_and_fits_the_points(points):
    x, y = np.transpose(points)
    slope, middle = np.polyfit(x - x.mean(), y, 1)
    least = np.mean((slope * (x - x.mean()) + middle - y) ** 2)
    least *= least > 1e-20
    link = {"surface": "line", "points": ",".join(map(str, np.ravel(points)))}
    scene, _ = read_link(link)
    for grid in from_server(scene)["grid"], in_browser([scene])[0]["grid"]:
        [mark] = grid["points"]
        w, b = map(read, mark["where"][1:-1].split(", "))
        assert_allclose([w, b], [slope, middle - slope * x.mean()], rtol=5e-3)
        assert np.mean((w * x + b - y) ** 2) <= (1.01 * least or 1e-4 * y.var())
        assert_allclose(read(mark["value"]), least, rtol=5e-3)
        # With no least loss to go below, the floor is below that of the best level line.
        assert grid["lossAxis"]["low"] < (least or y.var())
    known = from_server(scene, "saddles")
    [dragged] = in_browser([scene.edited("angle", 5)], "saddles", known)
    for result in known, dragged:
        assert_allclose(read(result["anatomy"]["loss"]), least, rtol=5e-4)


def test_the_equation_is_written_out_alike_by_python_and_the_player():
    equations = {
        "y = 0.44x + 95.5, with loss 0.05.": MEASURED[4],
        "y = 2.5x − 5023.84, with loss 0.0384.": MEASURED[5],
        "y = 0.1x, with loss 0.": [(year, year / 10) for year in YEARS],
        "y = −x + 1, with loss 0.": [(0, 1), (1, 0)],
        "y = 0.1, with loss 0.": [(year, 0.1) for year in YEARS],
        "y = 2×10⁻⁶·x + 1, with loss 0.": [(0, 1), (5e5, 2)],
        "no one line fits best.": [(1, 1), (1, 2)],
    }
    clouds = [*equations.values(), *MEASURED]
    ours = list(map(describe_fit, clouds))
    assert in_node("equations", clouds=[np.ravel(cloud).tolist() for cloud in clouds]) == ours
    for said, ending in zip(ours, equations, strict=False):
        assert said.endswith(ending)


def test_a_picture_of_the_points_has_the_equation():
    scene, _ = read_link({"surface": "line", "points": "10,100,20,104,30,109,40,113"})
    words = contents("", "", PAGES["race"].final_payload(scene), "points").words
    assert words[-1].text == "Best fit: y = 0.44x + 95.5, with loss 0.05."


def test_points_above_one_another_make_a_level_valley():
    for standardize in (False, True):
        surface = ls.fit_line([(0.1, 1), (0.1, 2), (0.1, 6)], standardize)
        assert np.linalg.matrix_rank(surface.hessian((0, 0)), 1e-12) == 1
        assert surface.loss((0, 3)) == pytest.approx(14 / 3)


@pytest.mark.parametrize("points", [[], [1, 2], [(1, 2, 3)], [(1, np.nan)], "12", None])
def test_anything_but_pairs_is_refused(points):
    with pytest.raises(ls.InputError, match="pairs of finite numbers"):
        ls.fit_line(points)


def test_a_link_with_other_points_starts_inside_their_window():
    scene, problems = read_link({"surface": "line", "points": "0.001,0.002,0.003,0.0001"})
    assert problems == []
    assert scene.shown_surface().beyond(np.array(scene.start)) < 0
    assert "an x and a y" in read_link({"surface": "line", "points": "1,2,3"})[1][0]


@pytest.mark.parametrize("standardize", [0, 1])
@pytest.mark.parametrize("points", [*CLOUDS, [(2, 3)]])
def test_the_player_makes_the_same_loss_and_window(points, standardize):
    scene = {"points": np.ravel(points).tolist(), "settings": {"standardize": standardize}}
    theirs, ours = in_node("fit", **scene), ls.fit_line(points, bool(standardize))
    assert_allclose(theirs["home"], ours.x + ours.y, rtol=1e-9)
    assert theirs["settings"] == pytest.approx(ours.settings, rel=1e-9, abs=1e-12)


def test_points_are_read_as_people_type_and_paste_them():
    texts = [
        "1, 5.1\n2, -7.9\n3, 11",
        "1 5.1\r\n2 −7.9\r\n\r\n3 11\r\n",
        "x\ty\n1\t5.1\n2\t-7.9\n3\t11\n",
        "\ufeffhours studied\tscore\n1\t5,1\n2\t-7,9\n3\t11",
        "1;5,1\n2;-7,9\n3;11",
        "[(1, 5.1), (2, -7.9), (3, 11)]",
        "（１，５.１）；（２，－７.９）；（３，１１）",
        "1,5.1; 2,-7.9; 3,11",
        "x\t1\t2\t3\ny\t5.1\t-7.9\t11",
        "1 2 3\n5.1 -7.9 11",
        '"x","y"\n"1","5.1"\n"2","-7.9"\n"3","1.1e1"',
    ]
    assert in_node("points", texts=texts) == [[1, 5.1, 2, -7.9, 3, 11]] * len(texts)
    assert in_node("points", texts=["1,200\t3.5"]) == [[1200, 3.5]]
    causes = {
        "": "Type a point",
        "1, 2\n3": "Line 2 should have an x and a y",
        "1, 2\n3, abc": "Line 2: “abc”",
        "1\t2\t3\n4\t5\t6\n7\t8\t9": "Line 1 should have",
        "1\t\n2\t3": "Line 1 should have",
        "1, 2e9": "±1,000,000",
        "1,200\t3": "thousands or a decimal",
        "1 2\n" * 31: "up to 30 points",
    }
    for said, cause in zip(in_node("points", texts=list(causes)), causes.values(), strict=True):
        assert cause in said


def test_the_heading_says_which_line_a_place_stands_for():
    def about(**fields):
        scene, _ = read_link({"surface": "line", **fields})
        return PAGES["race"].controls(scene).heading.about

    years = "2015,21,2019,29"
    assert "y = wx + b" in about()
    assert "Try “standardize x”" in about(points=years)
    assert "μ = 2017 and σ = 2." in about(points=years, **{"settings.standardize": "1"})


@pytest.mark.parametrize("first", [2015, 100_000, 999_990])
def test_the_loss_chart_reaches_the_least_loss_however_far_the_points_lie_from_zero(first):
    x, y = np.arange(5.0), np.array([13.6, 16.2, 18.4, 21.3, 23.6])
    least = np.mean((np.polyval(np.polyfit(x, y, 1), x) - y) ** 2)
    surface = ls.fit_line(np.c_[first + x, y])
    assert ls.critical_points(surface).lowest_loss == pytest.approx(least)
    assert least / 10 < loss_axis(surface).low < least
