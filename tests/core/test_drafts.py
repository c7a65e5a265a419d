"""What a killed export leaves behind goes with the next one."""

import os
import subprocess
import sys
from pathlib import Path

from reviewer.core.files import write_file
from reviewer.exporting.plan import ExportPlan

_STALLING = """
import sys
from reviewer.exporting.plan import ExportPlan

def progress(stage, done, total):
    if done:
        print(flush=True)
        sys.stdin.readline()

ExportPlan("yolo", 300, 300, {f"labels/{i}.txt": b"0" for i in range(300)}).write(sys.argv[1], progress)
"""


def half_way(target):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    child = subprocess.Popen(
        [sys.executable, "-c", _STALLING, target], cwd=Path(__file__).parents[2], **pipes
    )
    assert child.stdout.readline()
    return child


def test_a_killed_exports_draft_is_removed_and_a_running_ones_is_not(tmp_path):
    with half_way(tmp_path / "running") as running:
        with half_way(tmp_path / "killed") as killed:
            killed.kill()
        del killed  # on Windows, a process lasts as long as any handle to it
        assert len(list(tmp_path.glob(".*.part"))) == 2
        ExportPlan("yolo", 1, 1, {"a.txt": b"0"}).write(tmp_path / "next")
        running.communicate(b"\n")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["next", "running"]
    assert len(list(tmp_path.glob("running/labels/*"))) == 300


def test_only_our_own_drafts_are_removed_and_another_computers_only_when_old(tmp_path):
    kept = [".film.999999999.part", ".a.csv.reviewer-elsewhere-999999999.part"]
    removed = [".report.csv.999999999.part", ".b.csv.reviewer-elsewhere-7.part"]
    for name in kept + removed:
        (tmp_path / name).touch()
    os.utime(tmp_path / removed[1], (1e9, 1e9))
    write_file(tmp_path / "report.csv", b"")
    assert {path.name for path in tmp_path.iterdir()} == {*kept, "report.csv"}
