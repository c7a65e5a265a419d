"""Which of a dataset's pictures show the same, and so need labelling only once."""

from reviewer.core.dataset import Dataset
from reviewer.core.progress import Progress, no_progress
from reviewer.health.worth import Groups


def near_duplicates(data: Dataset, progress: Progress = no_progress) -> Groups:
    """Slow the first time, since every picture is read."""
    from reviewer.health.pictures.duplicates import find_duplicates
    from reviewer.health.pictures.measures import measure_pictures

    measures = measure_pictures(data.images.paths, progress)
    return [group.rows for group in find_duplicates(measures, data.images.names, progress)]
