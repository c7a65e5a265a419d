"""DOTA's labels, and the results of its two tasks."""

import pytest

from tests.formats.scene import folder, load, objects, predictions, refusal

QUAD = "20 10 30 20 20 40 10 20"
CORNERS = [[20, 10], [30, 20], [20, 40], [10, 20]]
HEADER = "imagesource:GoogleEarth\r\ngsd:null\r\n"


@pytest.fixture
def truth(tmp_path):
    return folder(tmp_path / "labelTxt", {"P1.txt": f"{HEADER}{QUAD} ship 0\r\n{QUAD} small-vehicle 1\r\n"})


def test_rows_keep_their_lines(truth):
    data = load(folder(truth, {"P0.txt": HEADER}))
    assert (len(data.images), data.objects.difficult.tolist()) == (2, [False, True])
    assert data.objects.shapes.corners.tolist() == [CORNERS] * 2
    assert (data.load_info.gt_family, data.objects.where(1)) == ("dota", (truth / "P1.txt", "line 4"))


@pytest.mark.parametrize(
    ("ending", "name", "difficult"),
    [("ship", "ship", False), ("Dry Cargo Ship 2", "Dry Cargo Ship", True), ("A220 0", "A220", False)],
)
def test_rows_without_a_header(tmp_path, ending, name, difficult):
    data = load(folder(tmp_path, {"a.txt": f"{QUAD} {ending}"}))
    assert (objects(data), data.objects.difficult.tolist()) == ([("a", name, 10, 10, 20, 30)], [difficult])


@pytest.mark.parametrize(
    ("row", "code"),
    [
        ("20 10 30 20 20 40 10 ship 0", "row-length"),
        (QUAD, "row-length"),
        ("20 1o 30 20 20 40 10 20 ship 0", "not-a-number"),
        ("20 nan 30 20 20 40 10 20 ship 0", "not-finite"),
        (f"{QUAD} ship 0.7", "bad-flag"),
    ],
)
def test_a_faulty_row_is_named(tmp_path, row, code):
    error = refusal(folder(tmp_path, {"a.txt": f"{HEADER}{QUAD} ship 0\n{row}"}))
    assert (error.code, error.place) == (code, "line 4")


@pytest.mark.parametrize(
    ("name", "row", "rotated"),
    [
        ("Task1_ship.txt", f"P1 0.5 {QUAD}", True),
        ("ship.txt", f"P1 0.5 {QUAD}", True),
        ("P1.txt", f"{QUAD} ship 0.5", True),
        ("Task2_ship.txt", "P1 0.5 10 10 30 40", False),
    ],
)
def test_results(tmp_path, truth, name, row, rotated):
    data = load(truth, folder(tmp_path / "model", {name: row}))
    assert predictions(data) == [("P1", "ship", 10, 10, 20, 30, 0.5)]
    found = data.predictions
    assert (found.shapes and found.shapes.corners.tolist()) == ([CORNERS] if rotated else None)
