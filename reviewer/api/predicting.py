"""The work of `predict`: run a model on a folder or on a truth's pictures, and write COCO results."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from reviewer.api.results.predictions import PredictionsResult
from reviewer.core.files import replacing
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress
from reviewer.core.source import Source
from reviewer.formats.discovery.weights import model_kind
from reviewer.formats.io.files import check_readable, is_folder, listing, suffix_of
from reviewer.formats.models import the_model
from reviewer.formats.pair import paired
from reviewer.formats.pairing.pictured import with_pictures_only
from reviewer.formats.registry import PICTURES
from reviewer.formats.side_files.classes import by_number, read_names
from reviewer.formats.truths import Truth, Truths
from reviewer.imaging.header import PICTURE_SUFFIXES
from reviewer.inference import Runner
from reviewer.inference.pictures import pictures_in, pictures_of_truth
from reviewer.inference.results import Classes, as_labels, skipped_note, write_results
from reviewer.inference.run import Run, run_model

_START_BYTES = 2**20
_RESULTS = re.compile(rb'\s*(\Z|\[\s*(\]|\{(?=.*"category_id")(?=.*"score")))', re.DOTALL)  # or nothing


def predict_to(out: Path, source: Source, runner: Runner, progress: Progress) -> PredictionsResult:
    """`source.gt` is a truth, a folder of pictures or one picture."""
    source = the_model(source)
    if source.pred and not model_kind(source.pred):
        check_readable(source.pred)
        remedy = "Give an .onnx or .pt file, a Hugging Face folder or hf:NAME, and then the pictures"
        raise InputError("not-a-model", "this is not a model", source.pred, remedy=remedy)
    if out.suffix.lower() != ".json":
        raise InputError("not-json", "the results are JSON, so the name of {@out} must end in .json", out)
    check_readable(source.gt)
    truth = _truth_of(source, progress)
    inputs = [path for path in vars(source).values() if isinstance(path, Path)]
    with replacing([out], [*inputs, *([truth.labels.path] if truth else [])]) as (draft,):
        _check_holds_only_results(out)
        draft.touch()  # a place that cannot be written is refused before the run
        if truth:
            run = run_model(source, pictures_of_truth(truth), runner, progress)
            classes, notes = _classes_in_truth(run, truth, source, progress)
        else:
            if not (pictures := pictures_in(source.gt)):
                template = "the folder holds no pictures ({endings})"
                raise InputError("no-pictures", template, source.gt, endings=sorted(PICTURE_SUFFIXES))
            run = run_model(source, pictures, runner, progress)
            classes, notes = _own_classes(run, source, progress), []
        written = write_results(run, draft, classes, progress)
    return PredictionsResult(
        out, run, written, [*notes, *run.notes, *([skipped_note(run)] if run.skipped else [])]
    )


def _check_holds_only_results(out: Path) -> None:
    """Labels may lie among the pictures without being read, so any other JSON is taken to be precious."""
    if not out.is_file():
        return
    with out.open("rb") as file:
        start = file.read(_START_BYTES)
    if not _RESULTS.match(start):
        template = "this file holds something other than predictions, and is never overwritten"
        raise InputError("is-an-input", template, out, remedy="Choose another name for {@out}")


def _truth_of(source: Source, progress: Progress) -> Truth | None:
    """None where the source is plain pictures."""
    if source.gt_format == PICTURES:
        return None
    folder = is_folder(source.gt)
    names = listing(source.gt)[0] if folder else [source.gt.name]
    must_be_truth = bool(source.split or source.images or source.gt_format)
    if not must_be_truth and any(suffix_of(name) in PICTURE_SUFFIXES for name in names):
        return None
    truth = Truths(source, progress).first
    may_be_pictures = folder and not must_be_truth
    if isinstance(truth, Truth):
        # Results that were saved among the pictures are no truth.
        is_scored = all(each.score is not None for each in truth.labels.choices)
        return None if may_be_pictures and is_scored and pictures_in(source.gt) else truth
    if may_be_pictures and truth.code == "no-label-files":
        return None
    raise truth


def _own_classes(run: Run, source: Source, progress: Progress) -> Classes:
    """Results with file names count from 1, as Ultralytics' do."""
    names = by_number(read_names(source.pred_names)) if source.pred_names else run.about.names
    classes, spare = as_labels(run, source, progress).classes, count(1)
    return {
        each.text: (next(spare), each.name)
        if each.number is None
        else (each.number + run.about.counts_from_0, names.get(each.number))
        for each in classes
    }


def _classes_in_truth(
    run: Run, truth: Truth, source: Source, progress: Progress
) -> tuple[Classes, Sequence[Note]]:
    """With the truth's names, and its ids where it has some, so that any evaluator reads them rightly."""
    labels = as_labels(run, source, progress)
    data = paired(Truth(*with_pictures_only(*truth, [labels])), labels, source, progress).data
    final = dict(data.load_info.class_pairs)
    ids = {each.name: each.number for each in truth.labels.classes if each.name and each.number is not None}
    if not ids:
        known = data.load_info.truth_classes or ()
        ids = {name: 1 + (int(name) if name.isdecimal() else place) for place, name in enumerate(known)}
    spare, classes = count(max(ids.values(), default=0) + 1), {}
    for each in labels.classes:
        name = final.get(each.name or each.text) or final[each.text]
        if name not in ids:
            ids[name] = next(spare)
        classes[each.text] = ids[name], None if name.isdecimal() else name
    return classes, [note for note in data.notes if note.is_diagnosis or "class" in note.code]
