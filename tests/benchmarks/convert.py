"""Converts the boxes of the `coco` workload's truth between COCO, YOLO and VOC, beside two peers.

`CONVERTERS_PYTHON` names a Python that has globox and supervision. All read the same files, which lie with
their pictures, and write the labels alone. It is a script, and takes the workload's scale.
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from itertools import permutations
from pathlib import Path

import numpy as np
from PIL import Image

import reviewer
from tests.benchmarks import convert_peers
from tests.benchmarks.common import report, workload

PEER = os.environ.get("CONVERTERS_PYTHON", sys.executable)
FORMATS, PEERS, ROUNDS = ("coco", "yolo", "voc"), ("globox", "supervision"), 5


def prepare(truth, scratch):
    """Writes the truth in each format, without the crowds that YOLO cannot hold. Returns its objects."""
    document = json.loads(truth.read_bytes())
    fields = ("id", "image_id", "category_id", "bbox", "area", "iscrowd")
    boxes = [{key: each[key] for key in fields} for each in document["annotations"] if not each["iscrowd"]]
    (source := scratch / "source").mkdir()
    (source / "boxes.json").write_text(json.dumps(document | {"annotations": boxes}))
    for image in document["images"]:
        if not (picture := scratch / "{width}x{height}.jpg".format(**image)).exists():
            Image.new("RGB", (image["width"], image["height"])).save(picture)
        shutil.copyfile(picture, source / image["file_name"])
    for kind in FORMATS:
        reviewer.export(source / "boxes.json", to=scratch / kind, format=kind, pictures="link", renumber=True)
    config = scratch / "yolo/data.yaml"  # it has one split, and names that twice
    config.write_text(config.read_text().replace("val: images/train\n", ""))
    return len(boxes)


def timed(command, out):
    shutil.rmtree(out, ignore_errors=True)
    start = time.perf_counter()
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start


def main(scale=1.0):
    if subprocess.run(
        [PEER, "-c", f"import {', '.join(PEERS)}"], check=False, capture_output=True
    ).returncode:
        print("  skipped: set CONVERTERS_PYTHON to a Python that has globox and supervision")
        return
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        os.environ["XDG_DATA_HOME"] = name
        objects = prepare(workload("coco", scale=scale) / "gt.json", scratch)
        print(f"  {objects:,} boxes, whole processes, median of {ROUNDS}")
        for source, target in permutations(FORMATS, 2):
            ours = ["-m", "reviewer", "export", scratch / source, "--format", target, "--pictures", "none"]
            commands = {"ours": [sys.executable, *ours, "--to"]} | {
                peer: [PEER, convert_peers.__file__, peer, source, target, scratch / source] for peer in PEERS
            }
            rounds = [
                [timed([*command, scratch / who], scratch / who) for who, command in commands.items()]
                for _ in range(ROUNDS)
            ]
            seconds = dict(zip(commands, np.median(rounds, axis=0), strict=True))
            (scratch / "supervision/data.yaml").unlink(missing_ok=True)  # it names no split
            for who in commands:  # all have done the same work
                assert len(reviewer.load(scratch / who).objects) == objects, who
            quicker = min(PEERS, key=seconds.get)
            report(f"{source} to {target}", seconds["ours"], seconds[quicker], quicker, 2)


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
