"""Writing files so that a failure leaves nothing half-written, and never over the user's input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.drafts import discard, new_draft
from reviewer.core.notes import InputError

_OF_DATASETS = (".data", ".names", ".txt", ".xml", ".yaml", ".yml")


def input_files(*datasets: Dataset) -> list[Path]:
    """The files and folders that these datasets were read from, and their pictures."""
    paths: list[object] = [*datasets[0].images.paths]
    for data in datasets:
        paths += *(vars(data.source).values() if data.source else ()), data.load_info.gt_labels
        for boxes in (data.objects, data.predictions):
            paths += dict.fromkeys(each.file for each in boxes.provenance.lists) if boxes.provenance else ()
    return [path for path in paths if isinstance(path, Path)]


@contextmanager
def replacing(targets: Sequence[Path], inputs: Sequence[Path] = ()) -> Iterator[list[Path]]:
    """Yields a temporary path for each target. The targets change only if the block succeeds."""
    drafts = list(map(new_draft, targets))
    current = targets[0]
    try:
        for current in targets:
            _check(current, inputs)
            current.parent.mkdir(parents=True, exist_ok=True)
        yield drafts
        for draft, current in zip(drafts, targets, strict=True):
            draft.replace(current)
    except OSError as error:
        where = current if len(targets) == 1 else current.parent
        raise cannot_write(where, error) from error
    finally:
        for draft in drafts:
            discard(draft)


def cannot_write(target: Path, error: OSError) -> InputError:
    return InputError(
        "cannot-write", "cannot write here: {reason}", target, reason=error.strerror or str(error)
    )


def write_file(target: Path, content: bytes, inputs: Sequence[Path] = ()) -> None:
    with replacing([target], inputs) as (draft,):
        draft.write_bytes(content)


def _is_among(file: Path, inputs: Sequence[Path]) -> bool:
    """No report is of the kinds that describe a dataset, so any of those in an input folder counts."""
    places = [file, *(file.parents if file.suffix.lower() in _OF_DATASETS else ())]
    names = {place.name.casefold() for place in places}
    named = (path.resolve() if path.name in ("", "..") else path for path in inputs)
    alike = (path for path in named if path.name.casefold() in names and path.exists())
    return any(path.samefile(place) for path in alike for place in places)


def _check(target: Path, inputs: Sequence[Path]) -> None:
    if not target.exists():
        return
    if _is_among(target.resolve(), inputs):
        raise InputError(
            "is-an-input",
            "this is one of the input files, which are never overwritten; choose another place",
            target,
        )
    # Fails now, before any other target has changed, for a folder or a file that a spreadsheet holds open.
    target.open("ab").close()
