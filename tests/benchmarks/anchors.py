"""Anchor coverage under the RetinaNet preset, against dense NumPy IoU on a sample of the images.

python -m tests.benchmarks.anchors [WORKLOAD ...]
"""

import argparse
from functools import partial

import numpy as np

import reviewer
from reviewer.anchors.coverage import Coverage
from reviewer.anchors.sets import PRESETS
from tests.anchors.plain import dense_iou, laid_out, xyxy
from tests.benchmarks.common import median_seconds, seconds, workload

ANCHORS = PRESETS["retinanet"]


def dense_seconds(coverage, image):
    """For the IoU matrix and each object's best alone: no anchors are built or assigned in this time."""
    anchors, _ = laid_out(ANCHORS, *coverage.data.images.sizes[image])
    mine = coverage.image == image
    objects, best = xyxy(coverage.xywh[mine]), []
    taken = seconds(lambda: best.extend(dense_iou(objects, anchors).max(axis=0)))
    np.testing.assert_allclose(coverage.best_iou[mine], best, atol=1e-12)
    return taken


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=["coco"])
    parser.add_argument("--sample", type=int, default=40, help="images to time the dense way")
    arguments = parser.parse_args()
    print("| Workload | Objects | Anchors an image | Coverage, s | Dense IoU, s (scaled up) | Ratio |")
    print("|---|---|---|---|---|---|")
    for shape in arguments.workloads:
        scope = reviewer.Evaluation(reviewer.load(workload(shape) / "gt.json")).scope
        coverage = Coverage(scope, ANCHORS)
        ours = median_seconds(partial(Coverage, scope, ANCHORS))
        images = np.unique(coverage.image)
        sample = np.random.default_rng(0).permutation(images)[: arguments.sample]
        dense = np.mean([dense_seconds(coverage, image) for image in sample]) * len(images)
        sizes = f"{len(coverage):,} | {coverage.grid.counts.mean():,.0f}"
        print(f"| {shape} | {sizes} | {ours:.2f} | {dense:.0f} | {dense / ours:.0f}x |")


if __name__ == "__main__":
    main()
