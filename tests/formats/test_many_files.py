"""A folder with a file for each image is read in batches, some of them by a helper process."""

import pytest

import reviewer
from reviewer.core import both_ends
from reviewer.core.tasks import Task
from tests.formats.scene import folder, note, refusal, shapes
from tests.formats.writers import voc_file, voc_object

TRIANGLE = "<polygon><x1>1</x1><y1>2</y1><x2>9</x2><y2>2</y2><x3>9</x3><y3>8</y3></polygon>"


@pytest.fixture
def helpers(monkeypatch):
    """Those that are started. Each has ended by the time that the reader begins."""
    ended = []

    class Finished(Task):
        def start(self):
            assert super().start().wait(60)
            ended.append(self)
            return self

    monkeypatch.setattr(both_ends, "Task", Finished)
    monkeypatch.setattr(both_ends, "CORES", 2)
    monkeypatch.setattr(both_ends, "_WORTH_A_HELPER", 1)
    monkeypatch.setattr(both_ends, "_BATCH", 2)
    return ended


def test_each_object_keeps_its_image_class_shape_and_place(tmp_path, helpers):
    bodies = {
        "a": voc_object("dog", (0, 0, 10, 10)),
        "b": "",
        "c": "",
        "d": "",
        "e": voc_object("café", (1, 2, 9, 8), TRIANGLE) + voc_object("dog", (5, 5, 6, 7)),
        "f": voc_object("ant", (2, 2, 4, 4), "<difficult>1</difficult>"),
        "g": voc_object("dog", (3, 3, 8, 9)),
    }
    for nth, (name, body) in enumerate(bodies.items()):
        (tmp_path / f"{name}.xml").write_bytes(voc_file(body, (100 + nth, 50)).encode("cp1252"))
    data = reviewer.load(tmp_path, encoding="cp1252")
    boxes = data.objects
    assert [helper.error for helper in helpers] == [None]
    assert data.images.sizes.tolist() == [[100 + nth, 50] for nth in range(7)]
    assert boxes.image.tolist() == [0, 4, 4, 5, 6]
    assert [data.classes[each] for each in boxes.label] == ["dog", "café", "dog", "ant", "dog"]
    assert boxes.xywh.tolist() == [[0, 0, 10, 10], [1, 2, 8, 6], [5, 5, 1, 2], [2, 2, 2, 2], [3, 3, 5, 6]]
    assert boxes.difficult.tolist() == [False, False, False, True, False]
    assert [each.polygons for each in shapes(boxes)] == [(), (((1, 2), (9, 2), (9, 8)),), (), (), ()]
    records = [boxes.provenance.record(row) for row in range(5)]
    assert [f"{file.stem}{position}" for file, position in records] == ["a0", "e0", "e1", "f0", "g0"]


def test_keypoints_and_what_is_left_out_come_from_every_batch(tmp_path, helpers):
    def document(x):
        return {
            "shapes": [
                {"label": "dog", "points": [[0, 0], [20, 20]], "shape_type": "rectangle", "group_id": 1},
                {"label": "nose", "points": [[x, 5]], "shape_type": "point", "group_id": 1},
                {"label": "lead", "points": [[0, 0], [9, 9]], "shape_type": "line"},
            ]
        }

    data = reviewer.load(folder(tmp_path, {f"{x}.json": document(x) for x in range(1, 6)}))
    assert [helper.error for helper in helpers] == [None]
    assert data.objects.shapes.keypoints.tolist() == [[[x, 5, 2]] for x in range(1, 6)]
    assert "line (5)" in str(note(data, "shapes-left-out"))


def test_the_error_is_that_of_the_first_faulty_file(tmp_path, helpers):
    files = {f"{n}.xml": voc_file(voc_object("dog", (0, 0, "x" if n in (3, 6) else 9, 9))) for n in range(9)}
    assert "3.xml, object 1: xmax is 'x'" in str(refusal(folder(tmp_path, files)))
    assert helpers[0].error.code == "not-a-number"
