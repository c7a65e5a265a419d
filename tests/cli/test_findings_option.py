"""`evaluate --findings`, and the findings of the HTML report."""

import csv
import json

import pytest

import reviewer
from reviewer.api import findings as api
from reviewer.core.bundled import resource
from reviewer.metrics.box_refs import BoxRef
from tests.builders import dataset, det, obj, saved, spaced

NAME = "<b>{fox}"


@pytest.fixture
def weak(tmp_path):
    """One of 20 foxes is found, and all of 40 cats."""
    objects = [obj(spaced(0), image, label=int(image >= 40)) for image in range(60)]
    predictions = [det(spaced(0), 0.9, image, label=int(image >= 40)) for image in range(41)]
    return saved(dataset(objects, predictions, classes=["cat", NAME]), tmp_path / "in")


def test_the_json_has_findings_only_when_asked(run, weak, tmp_path):
    assert "findings" not in run("evaluate", *weak, "--json").json
    found = run("evaluate", *weak, "--findings", "--json", "--csv", tmp_path / "csv").json["findings"]
    assert (found[0]["kind"], found[0]["count"], found[0]["classes"]) == ("class", 19, [NAME])
    assert found[0]["gain"] == pytest.approx(1 - 82 / 101)
    assert reviewer.evaluate(*weak, findings=True).to_dict()["findings"] == found
    with (tmp_path / "csv" / "findings.csv").open(encoding="utf-8-sig", newline="") as file:
        assert [row["message"] for row in csv.DictReader(file)] == [each["message"] for each in found]


def test_the_terminal_and_the_report_show_names_as_text(run, weak, tmp_path):
    out = run("evaluate", *weak, "--findings").out
    assert "1. <b>{fox}: 1 of 20 found (5%)" in out
    assert "Gain: +18.8 points of F1." in out
    run("evaluate", *weak, "--html", tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert page.index("&lt;b&gt;{fox}: 1 of 20 found") < page.index("Curves")


def test_a_large_report_reads_no_other_split_unless_asked(run, weak, tmp_path, monkeypatch):
    monkeypatch.setattr(api, "_MOST_FOR_SPLITS", 59)
    result = reviewer.evaluate(*weak)
    monkeypatch.setattr(result.project, "splits", lambda progress: pytest.fail("the splits were read"))
    result.write_html(tmp_path / "quick.html")
    assert "Evaluate with --findings" in (tmp_path / "quick.html").read_text(encoding="utf-8")
    run("evaluate", *weak, "--findings", "--html", tmp_path / "full.html")
    assert "Evaluate with --findings" not in (tmp_path / "full.html").read_text(encoding="utf-8")


def test_the_report_has_crops_of_each_finding(reference, tmp_path):
    reference("cv2")
    demo = resource("demo")
    result = reviewer.evaluate(demo / "truth.json", demo / "shape-detector.json", resamples=0)
    shown = sum(len(each.examples) for each in result.findings)
    result.write_html(tmp_path / "report.html", resamples=0)
    section = (tmp_path / "report.html").read_text(encoding="utf-8").split('id="findings"')[1]
    assert section.split("<h2")[0].count("data:image/jpeg") == shown > 8


def test_deeplabscan_has_a_leak_and_a_class_with_few_examples(reference, public, tmp_path):
    """The predictions are on the full-size pictures, so they are scaled to the shrunk ones."""
    reference("cv2")
    root, truth = public / "deeplabscan", next((public / "deeplabscan-splits").rglob("data.yaml"))
    run = root / "runs/detect/val4/predictions.json"
    images = reviewer.load(root / "data/raw/data.yaml", run).images
    scales = dict(zip(images.names, 640 / images.sizes.max(axis=1), strict=True))
    records = json.loads(run.read_bytes())
    for record in records:
        scale = next(value for name, value in scales.items() if record["image_id"] in name)
        record["bbox"] = [each * scale for each in record["bbox"]]
    (tmp_path / "predictions.json").write_text(json.dumps(records), encoding="utf-8")
    leak, weakest, *_, last = reviewer.evaluate(truth, tmp_path / "predictions.json").findings
    assert (leak.kind, leak.count, last.kind) == ("leak", 2, "too-little-data")
    assert "fiber_cable: 4 of 10 found" in weakest.message
    assert "87 training objects" in weakest.message
    assert [each.kind for each in reviewer.evaluate(truth, run).findings] == ["input"]

    train = reviewer.open_project(truth, split="train")
    data = train.models[0].data
    cable = data.objects.label.tolist().index(data.classes.index("fiber_cable"))
    train.review.judge(BoxRef(True, cable), "not_an_object")
    corrected = reviewer.open_project(truth, tmp_path / "predictions.json").with_corrected_labels()
    assert (
        "86 training objects" in api.findings_of(corrected, 0, corrected.point(), pictures=False)[0].message
    )


@pytest.mark.parametrize(
    ("task", "shapes"), [("segment", "masks"), ("obb", "rotated boxes"), ("pose", "poses")]
)
def test_every_geometry_has_its_own_words(public, task, shapes):
    folder = public / "tiny-models"
    geometry = {"segment": "mask", "obb": "rotated", "pose": "keypoints"}[task]
    paths = folder / task / "data.yaml", folder / "runs" / task / "predictions.json"
    project = reviewer.open_project(*paths, geometry=geometry, iou=0.9)
    found = api.findings_of(project, 0, project.point(), pictures=False)
    assert any(each.message.startswith(f"Loose {shapes}:") for each in found)
