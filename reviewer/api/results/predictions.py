"""What `predict` has written."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from reviewer.core.notes import Note
from reviewer.core.wording import sentence
from reviewer.inference.run import Run


class PredictionsResult:
    """It is also a path to the file, so `reviewer.evaluate(truth, result)` reads it."""

    def __init__(self, out: Path, run: Run, predictions: int, notes: Sequence[Note]) -> None:
        self.out, self.model, self.notes = out, run.about.description, list(notes)
        self.pictures, self.from_cache, self.predictions = len(run.results), run.from_cache, predictions
        self.skipped = {image.name: problem for image, problem in run.skipped}

    def __fspath__(self) -> str:
        return str(self.out)

    def __str__(self) -> str:
        template = (
            "Wrote {predictions:# prediction|# predictions} on {pictures:# picture|# pictures} to {out}."
        )
        return sentence(template, predictions=self.predictions, pictures=self.pictures, out=self.out)

    def __repr__(self) -> str:
        return f"<{type(self).__name__}: {self}>"

    def to_dict(self) -> dict[str, Any]:
        """The command's JSON."""
        return {
            "out": str(self.out),
            "model": self.model,
            "pictures": self.pictures,
            "from_cache": self.from_cache,
            "predictions": self.predictions,
            "skipped": [{"image": name, "problem": problem} for name, problem in self.skipped.items()],
        }

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), indent=2)
