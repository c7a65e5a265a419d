"""An import for a labelling tool: the pictures, their labels, and the predictions as pre-labels."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from reviewer.core.arrays import Grouping
from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError, Note
from reviewer.core.progress import Progress, reported
from reviewer.exporting.destination import Draft
from reviewer.exporting.handoff.cvat import cvat_files
from reviewer.exporting.handoff.label_studio import PICTURES, label_studio_files
from reviewer.exporting.handoff.regions import Item, Placing
from reviewer.exporting.handoff.share import Share
from reviewer.exporting.names import UniqueNames
from reviewer.exporting.plan import ExportPlan
from reviewer.formats.pairing.catalog import GIVE_PICTURES
from reviewer.formats.writers.common import counted, no_size
from reviewer.imaging.header import Header
from reviewer.imaging.headers import read_headers
from reviewer.imaging.request import PictureRequest

TOOLS = {"cvat": "CVAT", "label-studio": "Label Studio"}
_SHOWN_AS_THEY_ARE = {".jpg", ".jpeg", ".png", ".bmp", ".webp"}  # by both tools
_LEFT_OUT = "Left out for having no picture that can be read: {count:# image|# images}."
_CONVERTED = "Saved as PNG, which a browser can show: {count:# picture|# pictures}."
_MATCHED = (
    "CVAT has one layer of boxes. Left out, for matching a label or being on a checked image: "
    "{count:# prediction|# predictions}."
)


class _Image(NamedTuple):
    share: Share
    row: int
    path: Path | None  # None unless the picture can be read
    header: Header | None


def plan_tool(tool: str, shares: Sequence[Share], model: str, progress: Progress) -> ExportPlan:
    """`model` names the predictions."""
    every, remarks = list(_images(shares, progress)), Counter[str]()
    # CVAT would give the boxes of a picture that it lacks to another. With no pictures, the user brings them.
    images = [each for each in every if each.path] or every
    remarks[_LEFT_OUT] = len(every) - len(images)
    files = _file_names(images)
    items = list(_items(tool, images, files, remarks, progress))
    classes = _classes(shares, items)
    if tool == "cvat":
        written = cvat_files(items, classes, progress)
    else:
        written = label_studio_files(items, classes, model, progress)
    copied, converted, pixels = dict[str, Path](), dict[str, Path](), 0
    for file, (_, _, path, header) in zip(files, images, strict=True):
        if path and header:
            is_copied = path.suffix.lower() in _SHOWN_AS_THEY_ARE
            (copied if is_copied else converted)[f"{PICTURES}/{file}"] = path
            pixels += 0 if is_copied else header.stored_size[0] * header.stored_size[1]
    remarks[_CONVERTED] = len(converted)
    notes = [*counted(remarks), *written.notes]
    if not copied and not converted:
        template = "No pictures were found, so the export holds none, and {tool} needs them."
        notes.insert(0, Note("no-pictures", template, remedy=GIVE_PICTURES, tool=TOOLS[tool]))
    return ExportPlan(
        tool,
        len(items),
        sum(len(item.regions) for item in items),
        written.files,
        copied,
        notes,
        folders=[PICTURES],
        write_more=partial(_convert, converted),
        more_bytes=3 * pixels,
    )


def _images(shares: Sequence[Share], progress: Progress) -> Iterator[_Image]:
    for share in shares:
        paths = {row: path for row in share.images.tolist() if (path := share.data.images.paths[row])}
        headers = read_headers(list(paths.values()), "Reading the pictures' sizes", progress)
        readable = {row: each for row, each in zip(paths, headers, strict=True) if isinstance(each, Header)}
        for row in share.images.tolist():
            yield _Image(share, row, paths[row] if row in readable else None, readable.get(row))


def _file_names(images: Sequence[_Image]) -> list[str]:
    """Pictures go into one folder, since an upload loses their own, and CVAT tells them apart by stem."""
    if not (paths := [each.path for each in images if each.path]):
        names = [each.share.data.images.names[each.row] for each in images]
        uses = Counter(names)
        return [
            f"{each.share.split}/{name}" if uses[name] > 1 else name
            for each, name in zip(images, names, strict=True)
        ]
    stems = UniqueNames().take_all([[path.stem] for path in paths])
    suffixes = [path.suffix if path.suffix.lower() in _SHOWN_AS_THEY_ARE else ".png" for path in paths]
    return [stem + suffix for stem, suffix in zip(stems, suffixes, strict=True)]


def _items(
    tool: str, images: Sequence[_Image], files: Sequence[str], remarks: Counter[str], progress: Progress
) -> Iterator[Item]:
    offered = {}
    for share in dict.fromkeys(each.share for each in images):
        rows, found = share.unmatched if tool == "cvat" else share.predicted, share.data.predictions
        if share.labelled is None and share.data.objects.shapes is None:  # labels of boxes stay boxes
            found = replace(found, shapes=None)
        offered[share] = found, rows, Grouping(found.image[rows], len(share.data.images))
        remarks[_MATCHED] += len(share.predicted) - len(rows)
    for (share, image, _, header), file in zip(
        reported(images, "Placing boxes", progress), files, strict=True
    ):
        data, (found, rows, by_image) = share.data, offered[share]
        placing = Placing(data, image, header, remarks)
        if placing.size is None and (tool != "cvat" or data.images.relative[image]):
            raise no_size(data, image, TOOLS[tool])
        is_labelled = share.labelled is None or bool(share.labelled[image])
        pre_labels = rows[by_image.rows(image)]
        yield Item(
            file,
            placing.size,
            list(placing.regions(data.objects, data.objects_by_image.rows(image))),
            list(placing.regions(found, pre_labels, found.score if found.scored else None)),
            is_labelled,
        )


def _classes(shares: Sequence[Share], items: Sequence[Item]) -> list[str]:
    """All of the truth's, so that any can be drawn, and then any others that a box has."""

    def own(data: Dataset) -> Sequence[str]:
        return data.classes if data.load_info.unlabelled else data.truth_classes

    used = (region.name for item in items for region in item.regions)
    return list(dict.fromkeys([*(name for share in shares for name in own(share.data)), *used]))


def _convert(pictures: Mapping[str, Path], draft: Draft, progress: Progress) -> list[Note]:
    for done, (name, path) in enumerate(pictures.items()):
        from reviewer.imaging.decode import encoded, read_picture

        progress("Converting pictures", done, len(pictures))
        picture = read_picture(PictureRequest(path, None, (0, 0), (1, 1), "upright"))
        if picture.pixels is None:
            raise InputError("unreadable-picture", "{problem}", path.parent, problem=picture.problem)
        draft.write(name, encoded(picture.pixels, ".png"))
    return []
