"""Tables and text rows whose columns the user names."""

import duckdb
import pytest

from reviewer.core.source import Source
from reviewer.formats.columns import COLUMN_NAMES, first_rows, names_in_use
from tests.formats import writers
from tests.formats.scene import (
    OBJECTS,
    PREDICTIONS,
    corners,
    folder,
    load,
    objects,
    predictions,
    refusal,
    write,
)

NAMES = "-,class,ymax,xmax,ymin,xmin,image"
DOTA = "imagesource:GoogleEarth\ngsd:0.25\n20 10 30 20 20 40 10 20 small-vehicle 0\n5 5 9 5 9 8 5 8 ship 1\n"


def table(mark=",", end="\n"):
    return "".join(mark.join(map(str, (7, box[1], *corners(box)[::-1], box[0]))) + end for box in OBJECTS)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", table()),
        ("t.csv", "\ufeff" + table(";", ";\r\n")),
        ("t.csv", "nr,art,unten,rechts,oben,links,bild\n" + table()),
        ("t.csv", "My boxes,,,,,,\n\nid,name,x1,y1,x2,y2,file\n" + table(end="\n\n")),
        ("t.csv", "0,1,2,3,4,5,6\n" + table()),
        ("t.tsv", table("\t")),
        ("t.txt", table(" ")),
        ("t.txt", "# id class\n" + table(", ")),
        ("t.txt", "id  what  b  r  t  l  where\n" + table("  ", " \r\n")),
    ],
)
def test_one_file(tmp_path, name, content):
    assert objects(load(write(tmp_path / name, content), gt_columns=NAMES)) == sorted(OBJECTS)


def test_parquet(tmp_path):
    duckdb.read_csv(str(write(tmp_path / "t.csv", table()))).write_parquet(
        str(path := tmp_path / "t.parquet")
    )
    assert objects(load(path, gt_columns=NAMES)) == sorted(OBJECTS)
    assert first_rows(Source(path), True)[1] == ["7", "dog", "40", "160", "10", "120", "a"]


def test_a_file_for_each_image(tmp_path):
    pred = writers.text(tmp_path / "model", PREDICTIONS, lambda box: (*box[2:], "x", box[1]))
    data = load(writers.coco(tmp_path), pred, pred_columns="left,top,width,height,score,-,class")
    assert predictions(data) == sorted(PREDICTIONS)


def test_a_class_with_spaces_and_decimal_commas(tmp_path):
    truth = write(tmp_path / "a.txt", "1,5 2 4 6 traffic light 0\n1 2 3 4 car 0\n5 6 7 8 car 0")
    assert objects(load(truth, gt_columns="xmin,ymin,xmax,ymax,class,-"))[2] == (
        "a",
        "traffic light",
        1.5,
        2,
        2.5,
        4,
    )


def test_four_corners_by_name(tmp_path):
    truth = folder(tmp_path, {"P1.txt": DOTA, "P2.txt": "imagesource:GoogleEarth\ngsd:null\n"})
    data = load(truth, gt_columns="x1,y1,x2,y2,x3,y3,x4,y4,class,difficult")
    assert objects(data) == [("P1", "ship", 5, 5, 4, 3), ("P1", "small-vehicle", 10, 10, 20, 30)]
    assert (len(data.images), data.objects.difficult.tolist()) == (2, [False, True])
    assert data.objects.shapes.corners[0].tolist() == [[20, 10], [30, 20], [20, 40], [10, 20]]


@pytest.mark.parametrize(
    ("name", "content"),
    [("t.csv", table()), ("t.txt", "a.jpg cat 1 2 3 4"), ("t.txt", "3 10 10 50 10 50 40 10 40")],
)
def test_unknown_rows_point_to_the_option(tmp_path, name, content):
    error = refusal(write(tmp_path / name, content))
    assert content.splitlines()[0] in error.message
    assert error.values["rows"][0] == content.splitlines()[0].replace(",", " ").split()


@pytest.mark.parametrize(
    ("names", "code"),
    [
        (NAMES.replace("class", "klasse"), "unknown-column"),
        (NAMES + ",-", "column-count"),
        (NAMES[2:], "column-count"),
        (NAMES.replace("xmin", "-"), "missing-column"),
        ("x1,y1,x2,y2,x3,y3,image", "missing-column"),
        (NAMES.replace("-", "xmin"), "repeated-column"),
    ],
)
def test_misuse(tmp_path, names, code):
    assert refusal(write(tmp_path / "t.csv", table()), gt_columns=names).code == code


def test_a_faulty_row_is_named_by_its_file_and_line(tmp_path):
    truth = folder(tmp_path, {"a.txt": DOTA, "b.txt": DOTA + "\n1 2 3 4 5 6 7 inf ship 0\n"})
    error = refusal(truth, gt_columns="x1,y1,x2,y2,x3,y3,x4,y4,class,-")
    assert (error.path.name, error.place) == ("b.txt", "line 6")


def test_files_that_share_an_image_are_not_joined(tmp_path):
    truth = folder(tmp_path, {"one.txt": table(), "two.txt": table()})
    assert refusal(truth, gt_columns=NAMES).code == "several-datasets"


def test_the_first_rows_of_a_table_that_loads(tmp_path):
    path = write(tmp_path / "t.csv", "Title\nFile;Label;Note;left;top;w;h\na b.jpg;cat;x;1,5;2;3;4\n")
    source = Source(path, writers.coco(tmp_path))
    rows = first_rows(source, True)
    assert rows[1] == ["a b.jpg", "cat", "x", "1,5", "2", "3", "4"]
    names = names_in_use(source, True, rows)
    assert names == ["image", "class", "-", "xmin", "ymin", "width", "height"]
    assert objects(load(path, gt_columns=",".join(names))) == [("a b", "cat", 1.5, 2, 3, 4)]
    assert first_rows(source, False) == []


def test_every_name_on_offer_is_taken(tmp_path):
    error = refusal(write(tmp_path / "t.csv", table()), gt_columns=",".join(COLUMN_NAMES))
    assert error.code == "column-count"


def test_a_spreadsheets_error_in_the_first_row_is_no_comment(tmp_path):
    error = refusal(write(tmp_path / "a.csv", "#DIV/0!,2,3,4\n1,2,3,4"), gt_columns="xmin,ymin,xmax,ymax")
    assert (error.code, error.place) == ("not-a-number", "line 1")


def test_a_padded_title_is_no_image(tmp_path):
    path = write(tmp_path / "t.csv", "My boxes,,,,\nb.jpg,,,,\na.jpg,1,2,3,4")
    assert list(load(path, gt_columns="image,xmin,ymin,xmax,ymax").images.names) == ["a.jpg", "b.jpg"]


@pytest.mark.parametrize("ending", [".gt", ".csv"])
def test_files_with_any_ending(tmp_path, ending):
    truth = folder(tmp_path, {f"a{ending}": "1,2,4,6,cat", f"b{ending}": "", "README.md": "Boxes"})
    for path, images in ((truth, 2), (truth / f"a{ending}", 1)):
        data = load(path, gt_columns="xmin,ymin,xmax,ymax,class")
        assert (objects(data), len(data.images)) == ([("a", "cat", 1, 2, 3, 4)], images)


def test_a_text_file_with_known_headers_needs_no_names(tmp_path):
    path = write(tmp_path / "boxes.txt", "image class xmin ymin xmax ymax\na.jpg cat 1 2 4 6\n")
    assert objects(load(path)) == [("a", "cat", 1, 2, 3, 4)]


def test_json_has_no_columns_to_name(tmp_path):
    assert refusal(writers.coco(tmp_path), gt_columns=NAMES).code == "not-a-table"
