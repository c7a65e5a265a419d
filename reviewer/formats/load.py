"""From `Source`s to `Dataset`s: read each side, take the split that the predictions fit, pair, and check."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from reviewer.core.cached import cached_property
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.checks.boxes import dataset_notes
from reviewer.formats.checks.sides import checked
from reviewer.formats.discovery.weights import model_kind
from reviewer.formats.io.helpers import Helpers
from reviewer.formats.labels import Labels
from reviewer.formats.models import the_model
from reviewer.formats.pair import Paired, paired
from reviewer.formats.pairing.catalog import Catalog
from reviewer.formats.pairing.image_pairs import is_per_class
from reviewer.formats.pairing.pictured import with_pictures_only
from reviewer.formats.pairing.predicted_images import only_predicted
from reviewer.formats.pairing.split_fit import NEARLY_ALL, Fit, common_split, fit_of
from reviewer.formats.read import read_side
from reviewer.formats.registry import PICTURES
from reviewer.formats.spec import Spec
from reviewer.formats.splits import WHOLE, is_training, split_word
from reviewer.formats.truths import RunModel, Truth, Truths
from reviewer.formats.unlabelled import as_unlabelled

T = TypeVar("T")
_MOST = 0.75  # of a split's images. With predictions on fewer, a smaller split may fit better


def load_each(
    sources: Sequence[Source],
    helpers: Helpers,
    progress: Progress,
    shared_format: bool,
    together: bool,
    run: RunModel | None,
    unlabelled: bool,
) -> Iterator[Dataset | InputError]:
    """The work of `load_sources`, once the helpers have started on the predictions."""
    known: dict[Source, Truths] = {}
    together = together and len(set(map(Truths.key, sources))) == 1
    for group in [sources] if together else [[each] for each in sources]:
        if (key := Truths.key(group[0])) not in known:
            known[key] = Truths(key, progress, unlabelled)
        truths = known[key]
        if isinstance(truths.first, InputError) and not truths.choices:
            yield from [truths.first] * len(group)
            continue
        read = [_attempt(partial(_read_model, each, helpers, progress, shared_format, run)) for each in group]
        results = iter(_load_models(truths, [each for each in read if isinstance(each, _Model)]))
        yield from (next(results) if isinstance(each, _Model) else each for each in read)


def labels_alone(truth: Truth | InputError, source: Source, progress: Progress) -> Dataset | InputError:
    """One split as a dataset. `source` has no predictions."""
    model = _read_model(source, Helpers(), progress, False, None)
    (result,) = _on_split(truth, [model])
    return _finished(result, model.pred, set()) if isinstance(result, Paired) else result


def _attempt(work: Callable[[], T]) -> T | InputError:
    try:
        return work()
    except InputError as error:
        return error


@dataclass(frozen=True)
class _Model:
    """One model's predictions, read but not yet paired with a split."""

    source: Source
    pred: Labels
    progress: Progress
    run: RunModel | None = None  # for weights, whose `pred` is empty until the split is known

    def having_run(self, truth: Truth) -> "_Model":
        if self.run is None:
            return self
        return _Model(self.source, checked(self.run(self.source, truth, self.progress)), self.progress)

    def read_for(self, truth: Labels) -> Labels:
        """Only the truth's image names show whether text files are one for each image or for each class."""
        return self._per_class if is_per_class(self.pred, truth) else self.pred

    @cached_property
    def _per_class(self) -> Labels:
        return checked(read_side(self.source, replace(self.pred.spec, name="voc-results"), self.progress))

    def paired(self, truth: Truth) -> Paired:
        return paired(truth, self.read_for(truth.labels), self.source, self.progress)

    def fit(self, truth: Truth) -> Fit:
        return fit_of(truth.labels, self.read_for(truth.labels), Catalog(*truth, self.progress))


def _read_model(
    source: Source, helpers: Helpers, progress: Progress, shared_format: bool, run: RunModel | None
) -> _Model:
    spec = Spec.parse(source.pred_format, False)
    if run and (source := the_model(source)).pred and model_kind(source.pred):
        return _Model(source, Labels.empty(source.pred, spec), progress, run)
    if shared_format:
        spec = replace(spec, given=())
    return _Model(source, checked(read_side(source, spec, progress, helpers)), progress)


def _load_models(truths: Truths, models: list[_Model]) -> list[Dataset | InputError]:
    """Puts all the models on one split. Other splits are read only if the default leaves a doubt."""
    truth, other_split = truths.first, None
    results = _on_split(truth, models)
    # A model that found nothing has no say in the split.
    voters = [(model, result) for model, result in zip(models, results, strict=True) if model.pred.images]
    if truths.choices and not all(_fits_plainly(*each, truths.default) for each in voters):
        try:
            fits = _fits(truths, [model for model, _ in voters], models)
            split = common_split(fits, truths.default, models[0].source.gt)
        except InputError as error:
            return [error] * len(models)
        if split is None:
            results = [_naming_unreadable(each, truths) for each in results]
        elif split != truths.default:
            models = [replace(model, source=replace(model.source, split=split)) for model in models]
            truth, other_split = truths.split(split), split
            results = _on_split(truth, models)
    if isinstance(truth, Truth) and any(model.run for model in models):
        ran = [_attempt(partial(model.having_run, truth)) for model in models]
        models = [each if isinstance(each, _Model) else old for each, old in zip(ran, models, strict=True)]
        again = _on_split(truth, models)
        results = [new if isinstance(each, _Model) else each for each, new in zip(ran, again, strict=True)]
    if other_split:
        results = [_saying_split(each, other_split) for each in results]
    predicted = {name for each in results if isinstance(each, Paired) for name in each.predicted}
    return [
        _attempt(partial(_finished, each, model.pred, predicted)) if isinstance(each, Paired) else each
        for model, each in zip(models, results, strict=True)
    ]


def _pictured(truth: Truth, models: Sequence[_Model]) -> Truth:
    return Truth(*with_pictures_only(*truth, [model.pred for model in models]))


def _on_split(truth: Truth | InputError, models: Sequence[_Model]) -> list[Paired | InputError]:
    if isinstance(truth, InputError):
        return [truth] * len(models)
    truth = _pictured(truth, models)
    return [_attempt(partial(model.paired, truth)) for model in models]


def _fits_plainly(model: _Model, result: Paired | InputError, split: str | None) -> bool:
    """Whether the predictions and the split have the same images, near enough, and their boxes match."""
    if isinstance(result, InputError):
        return False
    named, unknown = len(model.pred.images), len(result.data.load_info.unpaired_images)
    covered = result.share_predicted >= (1 if split == WHOLE else _MOST)  # one split may be most of the whole
    return result.matches_well and covered and named - unknown >= NEARLY_ALL * named


def _fits(truths: Truths, voters: Sequence[_Model], models: Sequence[_Model]) -> list[dict[str, Fit]]:
    """For each of `voters`, how it fits each split that can be read."""
    fits: list[dict[str, Fit]] = [{} for _ in voters]
    skip_training = False
    for name in sorted(truths.choices, key=lambda name: (name != truths.default, is_training(name))):
        if (skip_training and is_training(name)) or isinstance(truth := truths.split(name), InputError):
            continue
        truth = _pictured(truth, models)
        for model, own in zip(voters, fits, strict=True):
            own[name] = model.fit(truth)
        # The training split is slow to read, and boxes that match on `val` or `test` are not of it.
        is_default = name == truths.default != WHOLE
        if is_default or split_word(name).startswith("test"):
            skip_training |= all(
                fit.is_beyond_chance and (fit.holds_predictions or (is_default and fit.is_mostly_predicted))
                for fit in (own[name] for own in fits)
            )
    return fits


def _naming_unreadable(result: Paired | InputError, truths: Truths) -> Paired | InputError:
    """Predictions that fit no split may be of one that could not be read."""
    faults = [each for each in truths.unreadable().items() if each[1].code != "path-not-found"]
    if not faults or not isinstance(result, InputError) or result.code != "no-shared-images":
        return result
    template = "no image of the predictions is in a split that can be read. For the split {split}: {error}"
    return InputError("no-shared-images", template, result.path, split=faults[0][0], error=faults[0][1])


def _saying_split(result: Paired | InputError, split: str) -> Paired | InputError:
    if isinstance(result, InputError):
        return result
    template = "The predictions fit the split {split}, so it is evaluated: {count:# image|# images}."
    count = len(result.data.truth_images)
    note = Note("split", template, remedy="{@split} chooses another.", split=split, count=count)
    others = [each for each in result.data.notes if each.code != "split"]
    return result._replace(data=replace(result.data, notes=(note, *others)))


def _finished(result: Paired, pred: Labels, predicted: set[str]) -> Dataset:
    """`predicted` holds the images that any of the models names."""
    data = result.data
    if data.source and data.source.only_predicted and data.source.pred:
        data = only_predicted(data, result.predicted, predicted)
    notes = [*data.notes, *dataset_notes(data, pred.unused_columns)]
    notes.sort(key=lambda note: (note.repair is None, not note.is_diagnosis))
    data = replace(data, notes=tuple(notes))
    return as_unlabelled(data) if data.load_info.gt_family == PICTURES else data
