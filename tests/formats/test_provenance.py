"""Each box knows the file and the record that it was read from."""

import pickle

import numpy as np
import pytest

from reviewer.core.dataset import Predictions
from reviewer.formats.pairing.align import align
from tests.formats import scene, writers
from tests.formats.scene import folder, load, write

HEADER, ROW = "image,class,xmin,ymin,xmax,ymax\n", "a,dog,1,2,30,40\n"
BNDBOX = "<bndbox><xmin>1</xmin><ymin>2</ymin><xmax>30</xmax><ymax>40</ymax></bndbox>"
CORNERS = 'xtl="1" ytl="2" xbr="30" ybr="40"'


def places(boxes):
    found = (boxes.provenance.where(row) for row in range(len(boxes)))
    return [file and f"{file.name}, {place}" for file, place in found]


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        (
            {"a.txt": "# made by hand\n\ndog 1 2 30 40\n", "b.txt": "dog 1 2 30 40\r\ncat 5 6 70 80"},
            ["a.txt, line 3", "b.txt, line 1", "b.txt, line 2"],
        ),
        ({"t.csv": "A title\n" + HEADER + ROW + ROW}, ["t.csv, line 3", "t.csv, line 4"]),
        ({"t.csv": HEADER + ROW + "\r\n" + ROW + "\n"}, ["t.csv, line 2", "t.csv, line 4"]),
        ({"t.csv": HEADER + "b,,,,,\n" + ROW + HEADER + ROW}, ["t.csv, line 3", "t.csv, line 5"]),
        (
            {"t.csv": "note," + HEADER + '"two\nlines",' + ROW + "x," + ROW},
            ["t.csv, line 3", "t.csv, line 4"],
        ),
        (
            {
                "a.xml": f"<annotation><object><name>dog</name>{BNDBOX * 2}</object>"
                f"<object><name>cat</name>{BNDBOX}</object></annotation>"
            },
            ["a.xml, object 1", "a.xml, object 1", "a.xml, object 2"],
        ),
        (
            {
                "t.xml": f'<annotations><image name="a"><tag label="x"/><box label="dog" {CORNERS}/></image>'
                f'<track id="7" label="cat"><box frame="12" {CORNERS}/></track></annotations>'
            },
            ["t.xml, image a, shape 2", "t.xml, track 7, frame 12"],
        ),
    ],
)
def test_objects_name_their_records(tmp_path, files, expected):
    assert places(load(folder(tmp_path / "gt", files), gt_format="xyxy").objects) == expected


def test_records_survive_a_class_map_alignment_and_pickling(tmp_path):
    truth, class_map = writers.coco(tmp_path), write(tmp_path / "map.json", {"cat": None})
    rows = [{"image_id": 1, "category_id": n, "bbox": [1, 2, 3, 4], "score": 0.5} for n in ("cat", "dog")]
    paths = write(tmp_path / "one.json", rows), write(tmp_path / "two.json", rows[::-1])
    one, two = pickle.loads(pickle.dumps(align([load(truth, path, class_map=class_map) for path in paths])))
    assert (places(one.predictions), places(two.predictions)) == (
        ["one.json, record 2"],
        ["two.json, record 1"],
    )
    kept = [(truth, position) for position, box in enumerate(scene.OBJECTS) if box[1] != "cat"]
    assert [two.objects.provenance.record(row) for row in range(3)] == kept


def test_joined_tables_keep_their_own_records(tmp_path):
    truth = writers.coco(tmp_path)
    one, two = (
        load(truth, write(tmp_path / name, HEADER + ROW * 2)).predictions for name in ("1.csv", "2.csv")
    )
    drawn = Predictions(np.zeros(1, int), np.zeros(1, int), np.ones((1, 4)), np.ones(1))
    joined = one.concat(drawn).concat(two).take(np.array([4, 2, 0]))
    assert places(joined) == ["2.csv, line 3", None, "1.csv, line 2"]
