"""Whole processes, from the files to the printed figures: their time and peak memory."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from reviewer.formats.registry import LABEL_FORMATS
from tests.benchmarks import peers
from tests.benchmarks.common import report
from tests.benchmarks.extras import checkpoints, second_model, verdicts

# A child's peak memory starts from its parent's, so a small process in between does the measuring.
_MEASURE = """
import os, subprocess, sys, time
start = time.perf_counter()
child = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
_, status, usage = os.wait4(child.pid, 0)
assert status == 0
print(time.perf_counter() - start, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
"""

# What a peer's script does.
FIGURES = (
    "import sys, reviewer as r; "
    "print(r.Evaluation(r.load(*sys.argv[2:]), geometry=sys.argv[1]).coco_summary())"
)


def measure(commands, repeats):
    """The median seconds and MB of each command. They take turns."""

    def once(words):
        output = subprocess.check_output([sys.executable, "-c", _MEASURE, sys.executable, *words])
        return [float(part) for part in output.split()]

    return np.median([[once(words) for words in commands] for _ in range(repeats)], axis=0)


def ours(folder, command="evaluate", *options):
    return ["-m", "reviewer", command, folder / "gt.json", folder / "dt.json", *options]


def theirs(truth, *predictions):
    return [[peers.__file__, name, "bbox", truth, *predictions] for name in peers.MODULES]


def rank(folder):
    files = [folder / "gt.json", *checkpoints(folder)]
    command = ["-m", "reviewer", "rank", *files, "--json"]
    with_intervals, without, *others = measure([command, [*command, "--resamples", "0"], *theirs(*files)], 3)[
        :, 0
    ]
    peer = min(zip(others, peers.MODULES, strict=True))
    report("eight checkpoints: rank --json", with_intervals, *peer, 2)
    report("the same, with --resamples 0", without, *peer, 2)


def run(folder, targets, repeats=9):
    paths = folder / "gt.json", folder / "dt.json"
    commands = [["-c", FIGURES, "box", *paths], ours(folder, "evaluate", "--json"), *theirs(*paths)]
    (same_work, _), (seconds, memory), *others = measure(commands, repeats)
    by_name = dict(zip(peers.MODULES, others, strict=True))
    quickest = min(by_name, key=lambda name: by_name[name][0])
    report("whole process: the 12 figures", same_work, by_name[quickest][0], quickest, 2 if targets else None)
    report("whole process: evaluate --json", seconds, by_name[quickest][0], quickest)
    for name, (_, peak) in by_name.items():
        report("its peak memory", memory, peak, name, 1 if targets and name == "hotcoco" else None, "MB")


def other_commands(folder):
    for what, (seconds, _) in _each_command(folder).items():
        report(f"whole process: {what}", seconds)


def growth(folder, ten_times):
    before, after = _each_command(folder), _each_command(ten_times)
    for what, figures in after.items():
        time, memory = figures / before[what]
        print(f"  {what:44}{figures[0]:9.1f} s  {time:5.1f}x the time {memory:5.1f}x the memory; target 12")


def _each_command(folder):
    """The seconds and MB of one run of each."""
    with tempfile.TemporaryDirectory() as name:
        scratch, reviewed = Path(name), ours(folder, "evaluate", "--verdicts", verdicts(folder))
        anchors, export = ours(folder, "anchors")[:-1], ours(folder, "export", "--pictures", "none")
        commands = {
            "evaluate": ours(folder),
            "evaluate --csv": ours(folder, "evaluate", "--csv", scratch),
            "evaluate --html": ours(folder, "evaluate", "--html", scratch / "report.html"),
            "evaluate --findings": ours(folder, "evaluate", "--findings"),
            "thresholds --tune-nms": ours(folder, "thresholds", "--tune-nms"),
            "evaluate --verdicts": reviewed,
            **{
                f"corrected {title}": [
                    *reviewed,
                    *("--fixed-labels", scratch / kind, "--fixed-format", kind),
                ]
                for kind, title in LABEL_FORMATS.items()
            },
            "thresholds": ours(folder, "thresholds"),
            "compare, 1,000 resamples": ours(folder, "compare", second_model(folder)),
            "rank, two models": ours(folder, "rank", second_model(folder)),
            "audit": ours(folder, "audit")[:-1],
            "export the misses": [*export, "--where", "outcome=FN", "--to", scratch / "misses"],
            "export to CVAT": [*export, "--format", "cvat", "--to", scratch / "cvat"],
            "protocols": ours(folder, "protocols"),
            "anchors": anchors,
            "anchors --targets": [*anchors, "--targets", scratch / "t.csv"],
        }
        return dict(zip(commands, measure(list(commands.values()), 1), strict=True))
