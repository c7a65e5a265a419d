"""The Rust evaluators, doing the same work as we do. Run as a script, it is a peer's whole process."""

import contextlib
import importlib
import os
import sys

MODULES = {"hotcoco": "hotcoco", "ultrafast": "ultrafast_pycocotools"}


@contextlib.contextmanager
def silence():
    """The peers print from Rust, past `sys.stdout`."""
    sys.stdout.flush()
    kept = [os.dup(1), os.dup(2)]
    with open(os.devnull, "w") as nowhere:  # noqa: PTH123
        for number in (1, 2):
            os.dup2(nowhere.fileno(), number)
        try:
            yield
        finally:
            sys.stdout.flush()
            for number, original in enumerate(kept, 1):
                os.dup2(original, number)
                os.close(original)


class Peer:
    def __init__(self, name, truth, predictions, geometry="bbox"):
        self.geometry = geometry
        self.name, self.module = name, importlib.import_module(MODULES[name])
        with silence():
            self.truth = self.module.COCO(str(truth))
        self.load(predictions)

    def load(self, predictions):
        with silence():
            self.predictions = self.truth.loadRes(str(predictions))

    def evaluated(self, iou=None):
        """With an `iou`, at that one alone, over all sizes together and with no cap."""
        run = self.module.COCOeval(self.truth, self.predictions, self.geometry)
        if iou is not None:
            params = run.params
            params.iouThrs, params.areaRng, params.areaRngLbl, params.maxDets = (
                [iou],
                [[0, 1e10]],
                ["all"],
                [1000],
            )
            run.params = params
        with silence():
            run.evaluate()
        return run

    def accumulated(self, iou=None):
        run = self.evaluated(iou)
        with silence():
            run.accumulate()
        return run

    def figures(self):
        run = self.accumulated()
        with silence():
            run.summarize()
        return list(run.stats)


def main(name, geometry, truth, first, *others):
    """The truth is loaded once, for all the files of predictions."""
    peer = Peer(name, truth, first, geometry)
    print(peer.figures())
    for predictions in others:
        peer.load(predictions)
        print(peer.figures())


if __name__ == "__main__":
    main(*sys.argv[1:])
