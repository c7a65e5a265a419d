"""Bad input gets one message that names the file, the place and the cause."""

import os
import random
import re

import numpy as np
import pytest

from reviewer.core.notes import InputError
from reviewer.formats.checks.boxes import MAX_BOXES_PER_IMAGE
from reviewer.formats.io.files import MAX_FILE_BYTES
from tests.formats import scene, writers
from tests.formats.scene import OBJECTS, PREDICTIONS, load, refusal, write
from tests.formats.writers import voc_file, voc_object

HEADER = "image,class,score,x1,y1,x2,y2\n"
RECORD = '{"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}'

pytestmark = pytest.mark.filterwarnings("error")


@pytest.mark.parametrize(
    ("name", "content", "place", "cause"),
    [
        ("p.json", f"[{RECORD}, {RECORD[:30]}", "", "cut short"),
        ("p.json", f"[{RECORD},\n{RECORD.replace('3', 'NaN')}]", "at [1].bbox", "NaN or infinite"),
        ("p.json", f"[{RECORD}, {RECORD.replace('0.5', '-Infinity')}]", "at [1].score", "NaN or infinite"),
        ("p.json", f"[{RECORD}, {RECORD.replace('0.5', 'null')}]", "record 2", "score is missing"),
        ("p.json", f"[{RECORD}, {RECORD.replace(', 4', '')}]", "record 2", "for a rotated box, not 3"),
        ("p.json", f"[{RECORD.replace('3', '1e300')}]", "record 1", "beyond"),
        ("p.json", '{"epoch": 3}', "", "no known format: its keys are epoch"),
        ("p.jsonl", f"{RECORD}\n\n{RECORD[:-1]}\n", "line 3", "cut short"),
        ("a.txt", "cat 0.5 1 2 3 4\n\ncat 0.5 1 2 nan 4", "line 3", "not a finite number"),
        ("a.txt", "cat 0.5 1 2 3 4\ncat 0.5 1 2", "line 2", "at least 4 numbers"),
        ("a.txt", "cat 0.5 11 2 30 40\ncat 0.6 11 2 30 40\ncat 11 2 30 40", "line 3", "does not fit"),
        ("a.txt", "0 0.5 0.5 0.2 0.2\n0 0.5 0.5 O.2 0.2", "line 2", "at least 4 numbers"),
        ("a.txt", "0 0.5 0.5 0.2 0.2 0.9\n0 O.5 0.5 0.2 0.2 0.9", "line 2", "does not fit"),
        ("a.txt", "0.5 0.5 0.2 0.2 0.9", "line 1", "start with its class"),
        ("p.csv", HEADER + "a,cat,0.5,1,2,3,4\n\na,cat,0.5,1,2,inf,4", "line 4", "not a finite number"),
        ("p.csv", HEADER + "a,cat,0.5,1,2,,4", "line 2", "not a finite number"),
        ("p.csv", HEADER + "a,cat,high,1,2,3,4", "line 2", "score is 'high'"),
        ("p.csv", HEADER + "a,cat,0.5,1,2,3,4\na,cat,0,5,1,2,3,4", "line 3", "8 cells"),
        ("p.csv", HEADER + "a,,0.5,1,2,3,4", "line 2", "no class"),
        ("p.csv", HEADER + ",cat,0.5,1,2,3,4", "line 2", "no image"),
        ("p.csv", "Image Name,Prediction,Confidence\na.jpg,cat,0.5", "line 1", "no column for the box"),
        ("p.csv", "a.jpg,n/a,2,3,4,cat\na.jpg,1e0,2,3,4,cat", "line 1", "coordinate is missing"),
        ("p.csv", "bild,x,y,breite,hoehe,art\na.jpg,1,2,3,4,cat", "line 1", "no column for the box"),
        ("p.jsonl", RECORD.replace('1, "bbox"', '"", "bbox"'), "record 1", "no class"),
        ("p.parquet", "PAR1 and nothing more", "", "Parquet"),
        ("a.xml", voc_file(voc_object("cat", (1, 2, "NaN", 4))), "object 1", "not a finite number"),
        ("a.xml", voc_file(voc_object("cat", (1, 2, "", 4))), "object 1", "xmax is missing"),
        ("a.xml", "<annotation>\n<object>R&D</object></annotation>", "line 2", "not valid XML"),
        (
            "a.xml",
            '<annotations><image name="a"><polygon label="x" points="1,1;nan,2;3,3"/></image></annotations>',
            "image a, shape 1",
            "not a finite",
        ),
        (
            "a.xml",
            '<!DOCTYPE a [<!ENTITY e "x">]><annotation>&e;</annotation>',
            "",
            "entities are not allowed",
        ),
        pytest.param(
            "a.xml", "<annotation>" * 5000 + "</annotation>" * 5000, "", "nested too deeply", id="deep XML"
        ),
        pytest.param(
            "p.json", '{"info": ' + "[" * 10**6 + "]" * 10**6 + "}", "", "nested too deeply", id="deep JSON"
        ),
        pytest.param("d.yaml", "names: " + "[" * 2000, "", "nested too deeply", id="deep YAML"),
        ("d.yaml", "val: x\nnames: [cat\nnc: 1", "line 3", "not valid YAML"),
    ],
)
def test_the_message_names_file_place_and_cause(tmp_path, name, content, place, cause):
    path = write(tmp_path / "model" / name, content)
    error = refusal(writers.coco(tmp_path), path)
    assert error.path == path
    assert error.place.startswith(place)
    assert cause in error.message


def test_too_many_boxes_on_one_image(tmp_path):
    error = refusal(write(tmp_path / "a.txt", "0 0.5 0.5 0.1 0.1\n" * (MAX_BOXES_PER_IMAGE + 1)))
    assert (error.place, "limit is 100,000" in error.message) == ("image a", True)


def test_too_large_a_file(tmp_path):
    os.truncate(write(tmp_path / "t.json", "{}"), MAX_FILE_BYTES + 1)
    assert "larger than the limit" in refusal(tmp_path / "t.json").message


@pytest.mark.skipif(os.name != "posix", reason="needs pipes and links")
def test_pipes_and_circular_links_do_not_hang(tmp_path):
    truth = writers.voc(tmp_path / "truth", OBJECTS)
    (truth / "again").symlink_to(truth)
    assert len(load(truth).objects) == 5
    os.mkfifo(truth / "d.xml")
    assert "not a file" in refusal(truth).message


def test_a_folder_without_labels(tmp_path):
    assert "no label files" in refusal(scene.pictures(tmp_path)).message


VALUES = [
    b"",
    b"-1",
    b"0",
    b"0.5",
    b"1e400",
    b"1e308",
    b"NaN",
    b"inf",
    b"null",
    b"true",
    b"[]",
    b"{}",
    b'""',
    b'"x"',
    b"[[1]]",
    b"9" * 30,
    b"\xff",
    b"\0",
    b"\n",
    b",",
    b"..",
    b"/",
    "²".encode(),
]
TOKEN = re.compile(rb'"[^"]*"|[-\w.]+')
GROUP = re.compile(rb"\[[^\[\]]*\]|\{[^{}]*\}|<(\w+)>[^<]*</\1>|[^\n]+\n")


def mutated(data, rng):
    spots = list(rng.choice([TOKEN, TOKEN, GROUP]).finditer(data))
    if not spots or rng.random() < 0.1:
        return data[: rng.randrange(len(data) + 1)]
    spot = rng.choice(spots)
    new = rng.choice([rng.choice(VALUES), rng.choice(VALUES), rng.choice(spots)[0], spot[0] * 2])
    return data[: spot.start()] + new + data[spot.end() :]


def check_result_or_refusal(gt, pred, depth=0, **options):
    try:
        data = load(gt, pred, **options)
    except InputError as error:
        offered = error.readings
    else:
        offered = [note.repair for note in data.notes if note.repair]
        assert len(set(data.classes)) == len(data.classes)
        assert len(set(data.images.names)) == len(data.images) == len(data.images.sizes)
        assert np.isfinite(data.predictions.score).all()
        for boxes in (data.objects, data.predictions):
            assert np.isfinite(boxes.xywh).all()
            assert (boxes.xywh[:, 2:] >= 0).all()
            assert set(boxes.image) <= set(range(len(data.images)))
            assert set(boxes.label) <= set(range(len(data.classes)))
    for reading in offered if depth < 2 else ():
        check_result_or_refusal(**{"gt": gt, "pred": pred} | options | reading.options, depth=depth + 1)


def plain_results(root, boxes):
    return write(root / "p.json", writers.results(boxes))


@pytest.mark.parametrize(
    ("form", "as_truth"),
    [(form, True) for form in writers.TRUTH_FORMS]
    + [
        (form, False)
        for form in [*writers.PREDICTION_FORMS, writers.ultralytics, writers.mmdetection, plain_results]
    ],
)
def test_a_damaged_file_gives_a_result_or_an_input_error(tmp_path, form, as_truth):
    rng = random.Random(f"{form.__name__} {as_truth}")
    scene.pictures(tmp_path / "images")
    path = form(tmp_path / "damaged", OBJECTS if as_truth else PREDICTIONS)
    sides = (
        (path, writers.yolo(tmp_path / "other", PREDICTIONS)) if as_truth else (writers.coco(tmp_path), path)
    )
    files = sorted(each for each in (tmp_path / "damaged").rglob("*.*") if each.suffix != ".jpg")
    for _ in range(int(os.environ.get("MUTATIONS", "40"))):
        file = rng.choice(files)
        clean = data = file.read_bytes()
        for _ in range(rng.choice([1, 1, 2, 3])):
            data = mutated(data, rng)
        file.write_bytes(data)
        check_result_or_refusal(*sides)
        file.write_bytes(clean)
