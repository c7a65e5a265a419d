"""Which model a set of per-class confidences belongs to. They suit no other, whose scores run differently."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.setup import ModelThresholds, Setup
from reviewer.formats.io.files import real

ByClass = Mapping[str, float]  # a confidence by class name
ByModel = Mapping[int, ByClass]  # by the model's position


def were_chosen_on(by_class: ByClass, data: Dataset) -> bool:
    """A solved confidence is always one of the model's own scores for that class."""
    found = data.predictions
    return all(
        (found.label[found.score == by_class[name]] == label).any()
        for label, name in enumerate(data.classes)
        if name in by_class
    )


def owner(by_class: ByClass, datasets: Sequence[Dataset], default: int | None) -> int | None:
    """The model that they were chosen on, unless none was or the `default` may have been."""
    if len(datasets) == 1 and default is not None:
        return 0
    possible = [model for model, data in enumerate(datasets) if were_chosen_on(by_class, data)]
    return possible[0] if possible and default not in possible else default


def file_owner(by_class: ByClass, datasets: Sequence[Dataset], setup: Setup) -> int | None:
    """Whose `setup.thresholds` are: by default the model on show's. None if their model is gone."""
    earlier = [_position(each, datasets) for each in setup.model_thresholds if each.file == setup.thresholds]
    on_show = setup.model if setup.model in range(len(datasets)) else 0
    return owner(by_class, datasets, earlier[0] if earlier else on_show)


def remembered(setup: Setup, datasets: Sequence[Dataset]) -> dict[int, ByClass]:
    """The setup's confidences for those of its models that are among the `datasets`."""
    found = {_position(each, datasets): each.by_class for each in setup.model_thresholds}
    if setup.class_conf is not None:
        pred = setup.sources[setup.model].pred if setup.model in range(len(setup.sources)) else None
        on_show = _position(ModelThresholds(setup.model, pred, setup.class_conf), datasets)
        found[owner(setup.class_conf, datasets, on_show)] = setup.class_conf
    return {model: by_class for model, by_class in found.items() if model is not None}


def to_remember(
    by_model: ByModel, datasets: Sequence[Dataset], file: Path | None = None, in_file: ByClass | None = None
) -> tuple[ModelThresholds, ...]:
    """For `Setup.model_thresholds`. `in_file` is the one of them that was read from `file`."""
    return tuple(
        ModelThresholds(model, _pred(datasets[model]), dict(by_class), file if by_class is in_file else None)
        for model, by_class in by_model.items()
    )


def _pred(data: Dataset) -> Path | None:
    return data.source.pred if data.source else None


def _position(stored: ModelThresholds, datasets: Sequence[Dataset]) -> int | None:
    """Models may have been added, removed or replaced since. Those without files go by position alone."""
    paths = [_pred(data) for data in datasets]
    if stored.pred is None:
        return stored.model if stored.model in range(len(paths)) else None
    same = [model for model, path in enumerate(paths) if path and real(path) == real(stored.pred)]
    return stored.model if stored.model in same else next(iter(same), None)
