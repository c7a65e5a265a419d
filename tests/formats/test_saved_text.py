"""Files as people and their programs really save them give the same boxes as clean ones."""

import re

import pytest

from tests.formats import scene, writers
from tests.formats.scene import (
    OBJECTS,
    PREDICTIONS,
    codes,
    folder,
    load,
    note,
    objects,
    predictions,
    refusal,
    write,
)

ANY_TEXT = {
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "blank lines": lambda text: "\n" + text.replace("\n", "\n \n") + "\n\n",
    "trailing spaces": lambda text: text.replace("\n", " \t\n") + " ",
}
ROWS = {
    "tabs": lambda text: text.replace(" ", "\t"),
    "commas": lambda text: text.replace(" ", ","),
    "commas and spaces": lambda text: text.replace(" ", ", "),
    "semicolons": lambda text: text.replace(" ", ";"),
    "decimal commas": lambda text: text.replace(".", ","),
    "semicolons and decimal commas": lambda text: text.replace(" ", ";").replace(".", ","),
    "a comment": lambda text: "# class and box\n" + text,
    "class as a float": lambda text: re.sub(r"(?m)^(\d) ", r"\1.0 ", text),
    "numpy's savetxt": lambda text: re.sub(r"(?<!\w)[\d.]+", lambda found: f"{float(found[0]):.18e}", text),
}
TABLES = {
    "tabs": lambda text: text.replace(",", "\t"),
    "semicolons": lambda text: text.replace(",", ";"),
    "decimal commas": lambda text: re.sub(r"(\d)\.(\d)", r"\1,\2", text.replace(",", ";")),
    "quoted decimal commas": lambda text: re.sub(r"(\d+)\.(\d+)", r'"\1,\2"', text),
    "all quoted": lambda text: re.sub(r"[^,\n]+", r'"\g<0>"', text),
    "spaces after commas": lambda text: text.replace(",", ", "),
    "header case": lambda text: text.partition("\n")[0].upper() + "\n" + text.partition("\n")[2],
    "a title": lambda text: "Detections, second run\n\n" + text,
    "excel's separator line": lambda text: "sep=;\n" + text.replace(",", ";"),
    "an index column": lambda text: "\n".join(
        f"{n - 1 if n else ''},{line}" for n, line in enumerate(text.splitlines())
    ),
    "empty rows": lambda text: text + ",,,,,,,,\n,,,,,,,,\n",
    "empty columns": lambda text: text.replace("\n", ",,\n"),
    "joined files": lambda text: text.replace("\nb", "\n" + text.partition("\n")[0] + "\nb", 1),
}
TEXT_TRUTHS = [form for form in writers.TRUTH_FORMS if "parquet" not in form.__name__]
TEXT_PREDICTIONS = [form for form in writers.PREDICTION_FORMS if "parquet" not in form.__name__]


def resave(root, change, but=()):
    for path in root.rglob("*.*"):
        if path.suffix != ".jpg" and path.name not in but:
            write(path, change(path.read_text(encoding="utf-8")))


@pytest.mark.parametrize("change", ANY_TEXT)
@pytest.mark.parametrize("form", TEXT_TRUTHS)
def test_any_ground_truth(tmp_path, form, change):
    scene.pictures(tmp_path / "images")
    path = form(tmp_path / "truth", OBJECTS)
    resave(tmp_path, ANY_TEXT[change])
    assert objects(load(path)) == sorted(OBJECTS)


@pytest.mark.parametrize(
    ("form", "change"),
    [
        pytest.param(form, change, id=f"{form.__name__}-{name}")
        for forms, changes in (
            (TEXT_PREDICTIONS, ANY_TEXT),
            ([writers.text, writers.yolo], ROWS),
            ([writers.tensorflow_csv, writers.open_images], TABLES),
        )
        for form in forms
        for name, change in changes.items()
    ],
)
def test_any_predictions(tmp_path, form, change):
    path = form(tmp_path / "model", PREDICTIONS)
    resave(tmp_path, change, but=["classes.txt"])
    assert predictions(load(writers.coco(tmp_path), path)) == sorted(PREDICTIONS)


@pytest.mark.parametrize("form", [writers.yolo, writers.voc, writers.labelme])
def test_hidden_files_and_notes_among_the_labels(tmp_path, form):
    scene.pictures(tmp_path / "images")
    junk = dict.fromkeys(
        [
            ".DS_Store",
            "._a.txt",
            "._a.xml",
            "._a.json",
            "__MACOSX/a.txt",
            ".ipynb_checkpoints/a.json",
            "Thumbs.db",
        ],
        b"\0\5\xff",
    )
    truth = folder(
        form(tmp_path / "truth", OBJECTS), junk | {"README.txt": "Labels, version 2", "notes.json": "{}"}
    )
    data = load(truth)
    assert (len(data.images), objects(data)) == (3, sorted(OBJECTS))


@pytest.mark.parametrize(
    ("cells", "right"),
    [
        ('10.5,20,"1,234",40', 1234),
        ('"10,5",20,"1,234",40', 1.234),
        ('"10,5",20,"1.234,5",40', 1234.5),
        ('10,20,"1,234.5",40', 1234.5),
    ],
)
def test_the_other_numbers_say_what_a_comma_means(tmp_path, cells, right):
    (x, _, width, _), *_ = load(
        write(tmp_path / "t.csv", f"image,class,x1,y1,x2,y2\na,cat,{cells}")
    ).objects.xywh
    assert right in (pytest.approx(x), pytest.approx(x + width))


def test_a_comma_that_could_mean_either_is_not_guessed(tmp_path):
    error = refusal(write(tmp_path / "t.csv", 'image,class,x1,y1,x2,y2\na,cat,10,20,"1,234",40'))
    assert (error.place, "1,234" in error.message) == ("line 2", True)


@pytest.mark.parametrize("encoding", ["utf-16-le", "cp1252"])
@pytest.mark.parametrize("form", [writers.text, writers.tensorflow_csv, writers.json_lines, writers.labelme])
def test_text_that_is_not_utf8_is_named(tmp_path, form, encoding):
    path = form(tmp_path, OBJECTS)
    resave(tmp_path, lambda text: text.replace("cat", "café").encode(encoding))
    assert "UTF-8" in refusal(path).message


@pytest.mark.parametrize(
    "form", [writers.yolo, writers.voc, writers.tensorflow_csv, writers.json_lines, writers.coco_with_own_ids]
)
def test_predictions_without_scores(tmp_path, form):
    data = load(writers.coco(tmp_path), form(tmp_path / "model", [box[:6] for box in PREDICTIONS]))
    assert not data.predictions.scored
    assert predictions(data) == sorted((*box[:6], 1) for box in PREDICTIONS)
    assert "save_conf=True" in note(data, "no-scores").message


def test_predictions_cut_at_a_confidence(tmp_path):
    pred = write(tmp_path / "p.json", writers.results([box for box in PREDICTIONS if box[6] >= 0.5]))
    assert "below 0.5" in note(load(writers.coco(tmp_path), pred), "cut-scores").message


def test_repeated_rows_are_kept_and_reported(tmp_path):
    data = load(
        writers.coco(tmp_path, OBJECTS + OBJECTS[2:3]), writers.yolo(tmp_path / "model", PREDICTIONS * 2)
    )
    assert (len(data.objects), len(data.predictions)) == (6, 12)
    assert "1 object, on b.jpg" in note(data, "repeated-objects").message
    assert "6 rows" in note(data, "repeated-predictions").message


def test_swapped_paths_lead(tmp_path):
    assert (
        codes(load(writers.yolo(tmp_path / "model", PREDICTIONS), writers.yolo(tmp_path / "truth", OBJECTS)))[
            0
        ]
        == "swapped-sides"
    )
