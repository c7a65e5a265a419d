"""The labels that a review of unlabelled pictures has made."""

from typing import Protocol

from reviewer.api.review.session import ReviewSession
from reviewer.review.judging.corrected import Corrected
from reviewer.review.judging.labelled import labelled


class Reviewed(Protocol):
    """A `Project`, which this package lies below."""

    @property
    def review(self) -> ReviewSession: ...


def labelled_so_far(project: Reviewed) -> Corrected:
    """The checked images with their accepted and drawn boxes, and no others. Raises if none is checked.

    `data.notes` says what is left out, at the model and the confidence that the review last used.
    """
    applied = project.review.applied()
    return labelled(applied.review, applied.point)
