"""A run's records as the predictions of a dataset, or as a results file."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from reviewer.core.notes import Note
from reviewer.core.progress import Progress, reported
from reviewer.core.source import Source
from reviewer.formats.labels import Labels, clean_name
from reviewer.formats.readers.coco.result_records import Packed, Record, pack
from reviewer.formats.readers.coco.results import labels_of
from reviewer.formats.spec import Spec
from reviewer.inference.run import Run

Classes = Mapping[str, tuple[int, str | None]]  # by the model's label, the id and the name to write

_START = b'{"category_id"'  # of each record, and never inside a JSON string
_PIECE_BYTES = 2**20


def as_labels(run: Run, source: Source, progress: Progress) -> Labels:
    """Every picture that the model saw is among the images, even if it found nothing there."""
    assert source.pred is not None
    spec = Spec.parse(source.pred_format, False)
    count = sum(records.count(_START) for _, records in run.results)
    labels = (
        labels_of(source.pred, spec, _pieces(run, progress), count)
        if count
        else Labels.empty(source.pred, spec)
    )
    place = np.array([int(each) for each in labels.images], np.intp)
    # The truth's own names and ids, so that each image pairs with itself.
    ids = [image.id for image, _ in run.results if image.id is not None]
    by_id = len(ids) == len(run.results)
    if by_id and len({image.request.path for image, _ in run.results}) < len(
        ids
    ):  # names do not tell them apart
        spec = spec.stating("by-id")
    notes = [*labels.notes, *run.notes]
    if run.skipped:
        remedy = "{count:Its|Their} objects count as missed; {@only_predicted} leaves {count:it|them} out."
        notes.append(skipped_note(run, remedy))
    return replace(
        labels,
        spec=spec,
        images=[image.name for image, _ in run.results],
        ids=ids if by_id else None,
        image=place[labels.image],
        numbering="classes-from-0" if run.about.counts_from_0 else "class-ids",
        names=dict(zip(map(str, run.about.names), run.about.names.values(), strict=True)) or None,
        format=run.about.description,
        notes=notes,
    )


def skipped_note(run: Run, remedy: str = "") -> Note:
    template = "The model could not run on {count:# image|# images}: {images:3}."
    images = [f"{image.name} ({problem})" for image, problem in run.skipped]
    return Note("pictures-skipped", template, remedy=remedy, count=len(images), images=images)


def _pieces(run: Run, progress: Progress) -> Iterator[Packed]:
    """Each record's `image_id` is the place of its picture in the run."""
    decoder, size = msgspec.json.Decoder(list[Record]), 0
    rows: list[Record] = []
    for place, (_, records) in enumerate(reported(run.results, "Reading the predictions", progress)):
        rows += decoder.decode(records.replace(_START, b'{"image_id":%d,"category_id"' % place))
        size += len(records)
        if size > _PIECE_BYTES:
            yield pack(rows)
            rows, size = [], 0
    if rows:
        yield pack(rows)


def write_results(run: Run, target: Path, classes: Classes, progress: Progress) -> int:
    """Writes COCO results, and gives their number."""
    count = 0
    with target.open("wb") as file:
        file.write(b"[")
        for image, records in reported(run.results, "Writing the predictions", progress):
            key = image.id or image.name.rpartition(".")[0] or image.name
            where = {"image_id": int(key) if image.id and _is_number(key) else key, "file_name": image.name}
            for record in msgspec.json.decode(records, type=list[dict[str, Any]]):
                number, name = classes[clean_name(record["category_id"])]
                record = where | record | {"category_id": number, "category_name": name}
                if name is None:
                    del record["category_name"]
                file.write((b",\n" if count else b"\n") + msgspec.json.encode(record))
                count += 1
        file.write(b"\n]\n")
    return count


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 19 and str(int(text)) == text
