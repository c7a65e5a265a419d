"""JSON that is decoded in several pieces, some of them by helper processes."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack

import psutil
import pytest

from reviewer.core.progress import no_progress
from reviewer.core.source import Source
from reviewer.formats import read_ahead
from reviewer.formats.load import load_each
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
def two_helpers(monkeypatch):
    """Even for small files, and on any computer."""
    monkeypatch.setattr(read_ahead, "BYTES_PER_HELPER", 1000)
    monkeypatch.setattr(read_ahead, "CORES", 3)


def load_after_helpers(path, rewritten=None):
    """Lets the helpers finish first. If the file is then `rewritten`, each box shows who has decoded it."""
    with ExitStack() as stack:
        helpers = read_ahead.start_helpers([path], stack)
        assert [helper.wait(60) for helper in helpers.tasks] == [True, True]
        if rewritten:
            write(path, rewritten)
        source = Source(writers.coco(path.parent), path)
        return next(load_each([source], helpers, no_progress, False, False, None, unlabelled=False))


@pytest.mark.parametrize("extra", [{}, {"note": "}, {"}, {"parts": [{"a": 1}, {"b": 2}] * 20}])
@pytest.mark.parametrize("form", ["list", "indented", "lines", "marked"])
def test_results_are_read_exactly(tmp_path, two_helpers, extra, form):
    rows = [each | extra for each in records()]
    text = (
        "\n".join(map(json.dumps, rows))
        if form == "lines"
        else json.dumps(rows, indent=form == "indented" or None)
    )
    path = write(tmp_path / "p.json", "\ufeff" * (form == "marked") + text)
    found = load_after_helpers(path).predictions
    assert_whole(found)
    assert found.score.tolist() == [each["score"] for each in rows]


@pytest.mark.parametrize(
    "text", [json.dumps(records()), "\n".join(map(json.dumps, records()))], ids=["list", "lines"]
)
def test_what_the_helpers_have_decoded_is_not_decoded_again(tmp_path, two_helpers, text):
    found = load_after_helpers(write(tmp_path / "p.json", text), text.replace(" 3.5,", " 4.5,")).predictions
    assert_whole(found)


def test_several_files_share_the_helpers_and_keep_their_own_boxes(tmp_path, two_helpers):
    text = json.dumps(records())
    paths = [write(tmp_path / f"{n}.json", text.replace(" 3.5,", f" {n}.5,")) for n in (1, 2, 3)]
    with ExitStack() as stack:
        helpers = read_ahead.start_helpers([*paths, tmp_path / "absent.json"], stack)
        assert [helper.wait(60) for helper in helpers.tasks] == [True, True]
        for path in paths:  # whatever the reader decodes itself is now 9.5 wide
            write(path, text.replace(" 3.5,", " 9.5,"))
        sources = [Source(writers.coco(tmp_path), path) for path in paths]
        found = load_each(sources, helpers, no_progress, False, True, None, unlabelled=False)
        assert [set(data.predictions.xywh[:, 2].tolist()) for data in found] == [{1.5}, {2.5}, {3.5}]


def test_what_a_failed_helper_has_left_is_decoded_by_the_reader(tmp_path, two_helpers):
    text = json.dumps([each | {"note": "x" * 500} for each in records()])
    path = write(tmp_path / "p.json", text.replace("3.5, 1000]", "4.5, 1000?").replace(" 3.5,", " 4.5,"))
    found = load_after_helpers(path, text).predictions
    assert (found.xywh[1000, 2], found.xywh[-1, 2]) == (3.5, 4.5)
    assert found.xywh[:, 3].tolist() == list(range(COUNT))


@pytest.mark.parametrize(("name", "value"), [("executable", "no-such-python"), ("frozen", True)])
def test_results_are_read_where_no_helper_starts(tmp_path, two_helpers, monkeypatch, name, value):
    monkeypatch.setattr(sys, name, value, raising=False)
    monkeypatch.setattr(sys, "_base_executable", sys.executable)  # what Windows starts
    path = write(tmp_path / "p.json", records())
    with ExitStack() as stack:
        assert read_ahead.start_helpers([path], stack).tasks == []
    assert_whole(load(writers.coco(tmp_path), path).predictions)


def test_helpers_end_when_the_truth_is_refused(tmp_path, two_helpers):
    before = set(psutil.Process().children())
    assert "no such file" in refusal(tmp_path / "missing.json", write(tmp_path / "p.json", records())).message
    assert set(psutil.Process().children()) <= before


def test_a_script_runs_once_and_its_helper_starts_before_numpy_loads(tmp_path):
    script = f"""
import sys, reviewer, reviewer.formats.read_ahead as read_ahead
with open({str(tmp_path / "runs")!r}, "a") as runs:
    runs.write("run")
read_ahead.CORES = 2
sys.addaudithook(lambda event, _: event == "subprocess.Popen" and print("numpy" in sys.modules))
print(len(reviewer.load(*sys.argv[1:]).predictions))
"""
    path = write(tmp_path / "p.json", [each | {"note": "x" * 2000} for each in records()])
    command = [sys.executable, write(tmp_path / "script.py", script), writers.coco(tmp_path), path]
    output = subprocess.check_output(
        command, text=True, env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    )
    assert (output.split(), (tmp_path / "runs").read_bytes()) == (["False", str(COUNT)], b"run")


@pytest.mark.parametrize(
    ("change", "place"), [({"score": "high"}, "at [8500].score"), ({"bbox": [1, 2]}, "record 8501")]
)
def test_a_fault_in_a_helpers_piece_is_named_by_its_place_in_the_file(tmp_path, two_helpers, change, place):
    rows = records()
    rows[8500] |= change
    assert load_after_helpers(write(tmp_path / "p.json", rows)).place == place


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
