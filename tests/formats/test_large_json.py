"""JSON that is decoded in several pieces, some of them by helper processes."""

import json
import os
import sys

import pytest

from reviewer.formats import read_ahead
from reviewer.formats.readers import coco_results
from tests.formats import writers
from tests.formats.scene import load, refusal, write

COUNT = 9000


def records():
    return [
        {"image_id": n % 3 + 1, "category_id": n % 2 + 1, "bbox": [n / 7, 2, 3.5, n], "score": n / 9001}
        for n in range(COUNT)
    ]


def assert_whole(boxes):
    assert boxes.xywh.tolist() == [each["bbox"] for each in records()]
    assert (boxes.image + 1).tolist() == [each["image_id"] for each in records()]
    assert (boxes.label + 1).tolist() == [each["category_id"] for each in records()]


@pytest.fixture
def decoded_here(monkeypatch):
    """Gives even small files two helpers, and lists the sizes of the pieces that this process decodes."""
    monkeypatch.setattr(read_ahead, "_BYTES_PER_HELPER", 1000)
    monkeypatch.setattr(read_ahead, "CORES", 3)
    sizes, pack = [], coco_results.pack
    monkeypatch.setattr(coco_results, "pack", lambda rows: sizes.append(len(rows)) or pack(rows))
    return sizes


def finished_helpers(path):
    helpers = read_ahead._working[path]
    for helper in helpers:
        helper._process.wait()
    return helpers


@pytest.mark.parametrize("extra", [{}, {"note": "}, {"}, {"parts": [{"a": 1}, {"b": 2}] * 20}])
@pytest.mark.parametrize("form", ["list", "indented", "lines", "marked"])
def test_results_are_read_exactly(tmp_path, decoded_here, extra, form):
    rows = [each | extra for each in records()]
    text = (
        "\n".join(map(json.dumps, rows))
        if form == "lines"
        else json.dumps(rows, indent=form == "indented" or None)
    )
    path = write(tmp_path / "p.json", "\ufeff" * (form == "marked") + text)
    with read_ahead.read_ahead([path]):
        finished_helpers(path)
        found = load(writers.coco(tmp_path), path).predictions
    assert_whole(found)
    assert found.score.tolist() == [each["score"] for each in rows]
    assert extra or decoded_here == []


def test_what_a_helper_left_unfinished_is_decoded_by_the_reader(tmp_path, decoded_here):
    path = write(tmp_path / "p.json", records())
    with read_ahead.read_ahead([path]):
        results = finished_helpers(path)[0]._results
        results.truncate(os.fstat(results.fileno()).st_size // 2)
        assert_whole(load(writers.coco(tmp_path), path).predictions)
    assert 0 < sum(decoded_here) < COUNT / 2


def test_results_are_read_where_no_helper_starts(tmp_path, decoded_here, monkeypatch):
    monkeypatch.setattr(sys, "executable", str(tmp_path / "gone"))
    assert_whole(load(writers.coco(tmp_path), write(tmp_path / "p.json", records())).predictions)
    assert sum(decoded_here) == COUNT


def test_helpers_end_when_the_truth_is_refused(tmp_path, decoded_here):
    path = write(tmp_path / "p.json", records())
    with read_ahead.read_ahead([path]):
        processes = [helper._process for helper in read_ahead._working[path]]
        assert "no such file" in refusal(tmp_path / "missing.json", path).message
    assert [process.returncode is None for process in processes] == [False, False]
    assert not read_ahead._working


@pytest.mark.parametrize(
    ("change", "place"), [({"score": "high"}, "at [8500].score"), ({"bbox": None}, "record 8501")]
)
def test_a_fault_in_a_helpers_piece_is_named_by_its_place_in_the_file(tmp_path, decoded_here, change, place):
    rows = records()
    rows[8500] |= change
    path = write(tmp_path / "p.json", rows)
    with read_ahead.read_ahead([path]):
        finished_helpers(path)
        assert refusal(writers.coco(tmp_path), path).place == place


@pytest.mark.parametrize("spell", [str, float])
def test_ids_may_change_their_spelling_midway(tmp_path, spell):
    rows = records()
    for row in rows[5000:]:
        row.update(image_id=spell(row["image_id"]), category_id=spell(row["category_id"]))
    assert_whole(load(writers.coco(tmp_path), write(tmp_path / "p.json", rows)).predictions)


@pytest.mark.parametrize("extra", [{}, {"attributes": [{"a": 1}, {"b": 2}] * 20}])
def test_annotations_are_read_exactly(tmp_path, extra):
    rows = [each | extra | {"area": n + 1, "iscrowd": n % 5 == 0} for n, each in enumerate(records())]
    del rows[8501]["area"], rows[8501]["iscrowd"]
    objects = load(write(tmp_path / "t.json", writers.coco_document() | {"annotations": rows})).objects
    assert_whole(objects)
    assert objects.area.tolist() == [3.5 * n if n == 8501 else n + 1 for n in range(COUNT)]
    assert objects.crowd.tolist() == [n % 5 == 0 for n in range(COUNT)]


@pytest.mark.parametrize(
    ("change", "place"),
    [({"bbox": [1, 2, 3]}, "at annotations[8500]"), ({"area": "wide"}, "at annotations[8500].area")],
)
def test_a_faulty_annotation_is_named_by_its_place_in_the_file(tmp_path, change, place):
    rows = records()
    rows[8500] |= change
    assert refusal(write(tmp_path / "t.json", writers.coco_document() | {"annotations": rows})).place == place
