"""How many of some predictions each image has, at any confidence."""

import numpy as np

from reviewer.core.arrays import Ints, expand_ranges
from reviewer.metrics.engine.ranking import Ranking


class ImageTally:
    """Updates its last answer, so a small move of the confidence costs only the predictions it passes."""

    def __init__(self, ranking: Ranking, images: int, ranks: Ints | None) -> None:
        """`ranks` are the predictions to count, rising. None stands for all."""
        self._ranking, self._ranks = ranking, ranks
        self._latest = self._places(ranking.bounds[:-1]), np.zeros(images, np.intp)

    def _places(self, ranks: Ints) -> Ints:
        return ranks if self._ranks is None else np.searchsorted(self._ranks, ranks)

    def __call__(self, cuts: Ints) -> Ints:
        """For each image, how many come before their class's cut. `cuts` are from `Ranking.cuts`."""
        (before, counts), now = self._latest, self._places(cuts)
        for start, stop, sign in ((before, now, 1), (now, before, -1)):
            if (stop > start).any():
                passed = expand_ranges(start, np.maximum(stop - start, 0))
                image = self._ranking.image.take(passed if self._ranks is None else self._ranks.take(passed))
                counts = counts + sign * np.bincount(image, minlength=len(counts))
        self._latest = now, counts
        return counts
