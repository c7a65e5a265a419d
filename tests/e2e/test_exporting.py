from PIL import Image, ImageColor
from PySide6.QtWidgets import QMessageBox

from reviewer.api.results.evaluation import REPORT_FILES
from reviewer.cli import main
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.metrics.decisions.comparison import deltas
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS, SERIES_COLOURS
from tests.builders import dataset, det, obj, read_csv, saved, spaced


def colours_in(path):
    with Image.open(path) as image:
        return image.size, {colour for _, colour in image.convert("RGB").getcolors(1 << 24)}


def test_the_window_and_the_command_line_write_the_same_report(demo, answer, tmp_path):
    demo.find("iou").setValue(0.6)
    demo.find("confidence").setValue(0.4)
    answer(tmp_path / "window")
    demo.command("export_csv")
    setup = demo.state.setup
    words = [
        setup.sources[0].gt,
        setup.sources[0].pred,
        "--slice-by",
        setup.slice_by,
        "--csv",
        tmp_path / "cli",
    ]
    main(["evaluate", *map(str, words), "--iou", "0.6", "--conf", "0.4"])
    for name in REPORT_FILES:
        assert (tmp_path / "window" / name).read_bytes() == (tmp_path / "cli" / name).read_bytes()
    outcomes = [row["outcome"] for row in read_csv(tmp_path / "window/boxes.csv")]
    assert demo.counts() == tuple(map(outcomes.count, ("TP", "FP", "FN")))


def test_saving_the_picture_with_its_boxes(demo, answer, tmp_path):
    demo.click("show_fp")
    answer(tmp_path / "shot")
    demo.command("save_picture")
    size, colours = colours_in(tmp_path / "shot.png")
    assert size == (1024, 683)
    assert [ImageColor.getrgb(COLOURS[which]) in colours for which in (Outcome.FN, Outcome.FP)] == [
        True,
        False,
    ]


def test_saving_a_plot(demo, tmp_path):
    plot = demo.find("pr_curve")
    demo.window.exports.plot(plot, tmp_path / "plot.png")
    demo.settle()
    size, colours = colours_in(tmp_path / "plot.png")
    assert size[0] == 3 * plot.viewport().width()
    assert ImageColor.getrgb(SERIES_COLOURS[0]) in colours


def test_the_report_and_comparison(demo, answer, tmp_path):
    answer(tmp_path / "report.html")
    demo.command("export_html")
    assert f"{demo.counts()[0]} of 428" in (tmp_path / "report.html").read_text(encoding="utf-8")
    answer(tmp_path)
    demo.command("export_comparison")
    assert read_csv(tmp_path / "comparison/comparison.csv")[0]["model_b"] == "shape-detector"


def test_exports_share_a_bootstrap_until_the_point_moves(demo, tmp_path, monkeypatch):
    confidences = []

    def counted(models, points, *resampling):
        confidences.append(points[0].conf)
        return deltas(models, points, 5)

    monkeypatch.setattr("reviewer.api.results.comparison.deltas", counted)
    for conf in (0.25, 0.6):
        demo.find("confidence").setValue(conf)
        demo.window.exports.comparison_csv(tmp_path / str(conf))
        demo.settle()
        demo.window.exports.html(tmp_path / f"{conf}.html")
        demo.settle()
    assert confidences == [0.25, 0.6]


def test_a_failed_export_is_reported(demo, answer, tmp_path):
    (tmp_path / "file").touch()
    answer(tmp_path / "file/out")
    demo.command("export_csv")
    assert "cannot write here" in demo.window.findChild(QMessageBox).text()


def test_the_html_report_says_what_it_covers(start, answer, tmp_path):
    data = dataset([obj(spaced(0))], [det(spaced(0), 0.9)])
    user = start(
        Setup(tuple(Source(*saved(data, tmp_path, f"{name}.json")) for name in ("old", "mid", "new")))
    )
    user.choose("model", "new")
    answer(tmp_path / "report.html")
    user.command("export_html")
    page = " ".join((tmp_path / "report.html").read_text().split())
    assert "covers new, in all classes and images, and compares old (A) with new (B)." in page
    assert "The other models are only in the first table." in page
    assert (">mid</td>" in page, "Every figure is against the original labels" in page) == (True, True)
