"""Finding the lists that divide a folder of Pascal VOC files into splits."""

from collections.abc import Collection, Sequence
from pathlib import Path

from reviewer.formats.image_names import tidy, without_suffix
from reviewer.formats.io.files import absolute, listing, read_head
from reviewer.formats.splits import split_word

_LINES_TO_CHECK = 20


def devkit_lists(annotations: Path, wanted: str | None) -> dict[str, Path]:
    """By their names, the lists in ImageSets/Main, which is where the VOC devkit keeps them."""
    annotations = absolute(annotations)
    if annotations.name.lower() != "annotations":
        return {}
    return _lists_in(annotations.parent / "ImageSets" / "Main", wanted)


def other_lists(annotations: Path, stems: Sequence[str], wanted: str | None) -> dict[str, Path]:
    """Those of the first folder nearby with lists that name some of `stems`, the annotation files."""
    annotations = absolute(annotations)
    if split_word(annotations.name):  # it is one split already
        return {}
    root, known = annotations.parent, {stem.rpartition("/")[2] for stem in stems}
    sets = [root / name for name in listing(root)[1] if _is_for_lists(name)]
    inner = [folder / name for folder in sets for name in listing(folder)[1]]
    inner.sort(key=lambda folder: folder.name.lower() != "main")
    for folder in (*sets, root, annotations, *inner):
        lists = {
            name: path
            for name, path in _lists_in(folder, wanted).items()
            if (folder in sets or name == wanted or split_word(name)) and _names_some(path, known)
        }
        if lists:
            return lists
    return {}


def root_of_list(path: Path) -> Path | None:
    """The dataset's folder, if this is a list in or just below its ImageSets."""
    folders = absolute(path).parents[:2] if path.suffix == ".txt" else ()
    return next((above.parent for above in folders if above.name == "ImageSets"), None)


def listed_name(line: str, known: Collection[str]) -> str:
    """The image that a line names. After its name may come the path of its annotation file."""
    whole = tidy(line)
    return whole if _stem(whole) in known and not whole.endswith(".xml") else whole.split()[0]


def _stem(name: str) -> str:
    return without_suffix(name.rpartition("/")[2])


def _is_for_lists(name: str) -> bool:
    return name.lower().replace("_", "").removesuffix("s") in ("imageset", "split", "list", "set")


def _lists_in(folder: Path, wanted: str | None) -> dict[str, Path]:
    names = {name.removesuffix(".txt") for name in listing(folder)[0] if name.endswith(".txt")}
    # Each class has lists of its own too, such as cat_val.txt.
    kept = [name for name in names if name == wanted or name.rpartition("_")[2] not in names - {name}]
    return {name: folder / f"{name}.txt" for name in sorted(kept)}


def _names_some(path: Path, known: Collection[str]) -> bool:
    lines = [line for line in read_head(path).splitlines()[:_LINES_TO_CHECK] if tidy(line)]
    return 2 * sum(_stem(listed_name(line, known)) in known for line in lines) > len(lines)
