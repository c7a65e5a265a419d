"""Writing files so that a failure leaves nothing half-written, and never over the user's input."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reviewer.core.dataset import Dataset
from reviewer.core.drafts import discard, new_draft
from reviewer.core.notes import InputError


def input_files(*datasets: Dataset) -> list[Path]:
    """The files that these datasets were read from, and their pictures."""
    named = [value for data in datasets if data.source for value in vars(data.source).values()]
    return [path for path in (*named, *datasets[0].images.paths) if isinstance(path, Path)]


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


def _check(target: Path, inputs: Sequence[Path]) -> None:
    if not target.exists():
        return
    name = target.resolve().name.casefold()
    if any(path.name.casefold() == name and path.exists() and path.samefile(target) for path in inputs):
        raise InputError(
            "is-an-input",
            "this is one of the input files, which are never overwritten; choose another place",
            target,
        )
    # Fails now, before any other target has changed, for a folder or a file that a spreadsheet holds open.
    target.open("ab").close()
