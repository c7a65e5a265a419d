"""Label Studio's JSON export, full or MIN. Coordinates are percentages of the picture."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeGuard
from urllib.parse import unquote

from msgspec import Raw
from msgspec.json import encode

from reviewer.core.notes import InputError, Note
from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Drawn, corners_to_xywh

Json = dict[str, Any]
_Scalar = str | int | float | bool | None

_LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "brushlabels", "keypointlabels", "labels")
_OBJECT_KEYS = {"height", "radiusX", "points", "rle"}  # a region with none of them is a keypoint
_TASK = "task {number}"
_SEVERAL = (
    "In {side}, {count:# image|# images} had several annotations. The one marked as ground truth counts, "
    "or else the {taken}; {option} takes the {other}."
)


@dataclass
class _Task(Mapping[str, Any]):
    """A field is parsed when it is wanted. A whole export, parsed, would take several times its size."""

    file: Path
    position: int
    texts: dict[str, Raw]

    def __getitem__(self, key: str) -> Any:
        return read_json(self.file, object, "JSON", bytes(self.texts[key]))

    def __iter__(self) -> Iterator[str]:
        return iter(self.texts)

    def __len__(self) -> int:
        return len(self.texts)


def read(request: Request) -> Labels:
    out = Collector(request, "xywh", "fractions")
    tasks = list(_tasks(request, out))
    # As predictions, an export that has none gives people's work, which is then something to compare with.
    predicted = not request.spec.truth and any(task.get("predictions") for task in tasks)
    # Several people may have labelled one image. Merging their work would double the objects.
    by_images: dict[tuple[str, ...], list[_Task]] = defaultdict(list)
    for task in tasks:
        out.file = task.file
        out.at(_TASK, task.position)
        names = tuple(_image_names(task, out))
        for name in names:
            out.image(name)
        by_images[names].append(task)
    first, several = request.spec.get("annotation") == "first-annotation", 0
    for names, own in by_images.items():
        if found := [(task, entry) for task in own for entry in _entries(task, predicted)]:
            marked = [each for each in found if each[1].get("ground_truth")] or found
            task, entry = marked[0 if first else -1]
            out.file, several = task.file, several + (len(found) > 1)
            _read_entry(entry, names, task.position + 1, out)

    labels = replace(out.finish(complete=True), format="Label Studio JSON")
    if several:
        taken, other = ("first", "last") if first else ("last", "first")
        side, option = request.spec.side, request.spec.asking(f"{other}-annotation")
        note = Note(
            "several-annotations", _SEVERAL, side=side, count=several, taken=taken, option=option, other=other
        )
        return labels.noting(note)
    return labels


def _tasks(request: Request, out: Collector) -> Iterator[_Task]:
    shape: Any = list[dict[str, Raw] | list[Raw] | _Scalar] | dict[str, Raw] | _Scalar
    for _, out.file in request.each():
        document = read_json(out.file, shape, "JSON")
        out.at(_TASK)
        for out.position, texts in enumerate(document if isinstance(document, list) else [document]):
            if not isinstance(texts, dict):
                raise out.error("not-a-task", "this is not a Label Studio task")
            yield _Task(out.file, out.position, texts)


def _dicts(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _is_placed(value: object) -> TypeGuard[Json]:
    """Whether a result's value is a region."""
    return isinstance(value, dict) and ("x" in value or "points" in value or "rle" in value)


def _image_names(task: _Task, out: Collector) -> list[str]:
    """The task's picture, or its pictures if it shows a list of them."""
    data = given if isinstance(given := task.get("data"), dict) else task
    if names := _picture(data):
        return names
    for value in data.values():
        for each in value if isinstance(value, list) else ():
            names += _picture(each if isinstance(each, dict) else {"": each})
        if names:
            return names
    raise out.error("no-image", "the task's data names no picture")


def _picture(values: Mapping[str, Any]) -> list[str]:
    """The one that some fields name, if any."""
    if isinstance(url := values.get("image"), str) and url:
        return [_path(url)]
    texts = {key: _path(value) for key, value in values.items() if isinstance(value, str) and value}
    found = [text for text in texts.values() if without_suffix(text) != text]
    found += [text for key, text in texts.items() if key in ("img", "url", "ocr", "image_url")]
    return found[:1]


def _path(url: str) -> str:
    """The file that a task's address stands for. Local storage has it in a parameter `d`."""
    local = re.search(r"[?&]d=([^&]*)", url)
    path = unquote(local[1] if local else url.partition("?")[0])
    return re.sub(r"^(\w+://[^/]*)?/*(data/upload/(\d+/)?)?", "", path)


def _entries(task: _Task, predicted: bool) -> Iterator[Json]:
    """The task's annotations or predictions, each with its regions under `result`."""
    if "data" not in task:  # MIN: one annotation, with the regions under each control's name
        regions = [each for value in task.values() for each in _dicts(value)]
        yield {"result": [{"id": each.get("id"), "value": each} for each in regions if _is_placed(each)]}
        return
    written = task.get("predictions") if predicted else task.get("annotations") or task.get("completions")
    entries = _dicts(written)
    if written and not entries:
        place = _TASK.format(number=task.position + 1)
        raise InputError("ids-only", "the export holds only ids here, not boxes", task.file, place)
    yield from (each for each in entries if not (each.get("was_cancelled") or each.get("skipped")))


def _regions(entry: Json) -> Iterable[Json]:
    """A region's geometry, its label and any other fields can be separate results with one id."""
    regions: dict[bytes, Json] = {}
    for index, result in enumerate(_dicts(entry.get("result"))):
        if _is_placed(value := result.get("value")):
            place = value.get("x"), value.get("y"), value.get("points")
            key = encode((str(result.get("id") or index), place))  # as text, since a list has no hash
            regions[key] = value | result | regions[key] if key in regions else value | result
    return regions.values()


def _read_entry(entry: Json, names: tuple[str, ...], task_number: int, out: Collector) -> None:
    rows: dict[str, int | None] = {}  # by the id of a region
    keypoints: dict[str, list[tuple[str, tuple[float, float, float]]]] = defaultdict(list)  # by their parent
    out.at("task {parent}, region {number}", parent=task_number)
    for out.position, region in enumerate(_regions(entry)):
        page = re.search(r"_(\d{1,6})$", str(region.get("to_name"))) if len(names) > 1 else None
        position = int(page[1]) if page else out.optional(region.get("item_index"), "item_index") or 0
        if not 0 <= position < len(names):
            raise out.error("unknown-picture", "the region is on a picture that the task does not have")
        width = out.optional(region.get("original_width"), "width")
        height = out.optional(region.get("original_height"), "height")
        image = out.image(names[int(position)], width, height)
        given = next(filter(None, map(region.get, _LABEL_KEYS)), [None])
        classes = given if isinstance(given, list) else [given]
        if region.keys().isdisjoint(_OBJECT_KEYS):
            x, y = (out.number(region.get(axis), axis) / 100 for axis in "xy")
            third = 2.0 if out.request.spec.truth else out.optional(region.get("score"), "the score") or 1.0
            keypoints[str(region.get("parentID") or "")].append((str(classes[0]), (x, y, third)))
        elif drawn := _drawn(region, width, height, out):
            score = out.optional(region.get("score", entry.get("score")), "the score")
            for name in classes:
                rows[str(region.get("id"))] = out.add(
                    image, None if name is None else str(name), drawn, score
                )
        else:
            out.skipped["empty brush strokes"] += 1
    for parent, points in keypoints.items():
        out.pose(rows.get(parent), points)


def _drawn(region: Json, width: float | None, height: float | None, out: Collector) -> Drawn | None:
    """Its box is left, top, width and height, as fractions."""
    if "height" in region and "points" not in region and not out.optional(region.get("rotation"), "rotation"):
        x, y = out.number(region.get("x"), "x"), out.number(region.get("y"), "y")
        w, h = out.number(region.get("width"), "width"), out.number(region["height"], "height")
        return Drawn((x / 100, y / 100, w / 100, h / 100))
    from reviewer.formats.readers import label_studio_shapes

    drawn = label_studio_shapes.drawn(region, width, height, out)
    return drawn and Drawn(corners_to_xywh(drawn.box), drawn.shape, drawn.own_box)
