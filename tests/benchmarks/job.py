"""A whole job in the window, on two models: how long each step takes, and its longest stall."""

import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from PySide6.QtWidgets import QDialog

from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.formats.registry import LABEL_FORMATS
from tests.benchmarks.driver import Driver
from tests.benchmarks.extras import second_model, verdicts


def run(folder):
    sources = tuple(Source(folder / "gt.json", model) for model in (folder / "dt.json", second_model(folder)))
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        driver = Driver(Setup(sources, review=scratch / "job.review"))
        _report("open two models", *driver.opening)
        for what, *step in (*_analysis(driver, scratch), *_review(driver, scratch, verdicts(folder))):
            _report(what, *driver.watch(*step))
            for dialog in driver.window.findChildren(QDialog):
                dialog.close()
        driver.close()

        driver = Driver(Setup())
        _report(
            "resume the review", *driver.watch(lambda: driver.window.opener.resume(scratch / "job.review"))
        )
        assert driver.window.store.state.review.entries
        driver.close()


def _report(what, took, stall):
    print(f"  job: {what:39}{took * 1000:9.0f} ms  longest stall{stall * 1000:6.0f} ms", flush=True)


def _analysis(driver, scratch):
    """Each step is a name, an action, and perhaps a test that it has ended."""
    window, exports = driver.window, driver.window.exports
    command = {name: action.trigger for name, action in window.menus.actions.items()}

    def export_targets():
        with patch("reviewer.ui.tasks.saver.ask_file", return_value=scratch / "targets.csv"):
            command["anchors_export_targets"]()

    return [
        ("the Summary page", command["summary"]),
        ("the Dataset page", command["dataset"]),
        ("thresholds, with intervals", command["thresholds"]),
        ("use per-class thresholds", command["thresholds_use_per_class"]),
        ("use the overall threshold", command["thresholds_use_overall"]),
        ("save a plot", lambda: exports.plot(window.centre.page("thresholds").rates, scratch / "plot.png")),
        ("compare, 1,000 resamples", command["compare"], lambda: window.centre.page("compare").compared),
        ("export the comparison", partial(exports.comparison_csv, scratch / "comparison")),
        ("export HTML, with the comparison", partial(exports.html, scratch / "report.html")),
        ("side by side", command["side"]),
        ("next model", command["next_model"]),
        ("save the picture", partial(exports.picture, scratch / "picture.png")),
        ("protocols", command["protocols"]),
        ("anchor coverage", command["go_anchors"], lambda: driver.find("forced_only").isVisible()),
        ("suggest anchors", lambda: driver.find("anchor_view").setCurrentText("Suggest")),
        ("export anchor targets", export_targets),
    ]


def _review(driver, scratch, verdict_file):
    window, exports, sharing = driver.window, driver.window.exports, driver.window.reviewing.sharing
    command = {name: action.trigger for name, action in window.menus.actions.items()}
    switch = command["corrected_labels"]
    return [
        ("first suspect", command["next_suspect"]),
        ("a verdict that changes no label", command["model_error"]),
        ("a correction, to the reviewed figures", command["ignore"]),
        ("merge verdicts", partial(sharing.merge, verdict_file)),
        ("undo the merge", command["undo"]),
        ("redo the merge", command["redo"]),
        ("switch to the corrected labels", switch, lambda: window.store.state.corrected),
        ("switch back", switch, lambda: not window.store.state.corrected),
        ("list the verdicts", command["verdicts"]),
        ("export CSV, with the verdicts", partial(exports.csv, scratch / "report")),
        ("export the verdicts", partial(sharing.export_verdicts, scratch / "verdicts.csv")),
        *(
            (f"export corrected labels as {title}", partial(sharing.export_labels, kind, scratch / kind))
            for kind, title in LABEL_FORMATS.items()
        ),
        ("reload", command["reload"]),
    ]
