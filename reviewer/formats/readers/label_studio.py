"""Label Studio's JSON export, full or MIN. Coordinates are percentages of the picture."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from reviewer.core.notes import Note
from reviewer.formats.image_names import without_suffix
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Drawn, corners_to_xywh

Json = dict[str, Any]

_LABEL_KEYS = ("rectanglelabels", "polygonlabels", "ellipselabels", "brushlabels", "keypointlabels", "labels")
_PLACING_KEYS = {"x", "points", "rle"}
_OBJECT_KEYS = {"height", "radiusX", "points", "rle"}  # a region with none of them is a keypoint
_TASK = "task {number}"
_SEVERAL = (
    "In {side}, {count:# image|# images} had several annotations. The one marked as ground truth counts, "
    "or else the {taken}; {option} takes the {other}."
)


def read(request: Request) -> Labels:
    out = Collector(request, "xywh", "fractions")
    tasks = list(_tasks(request, out))
    # As predictions, an export that has none gives people's work, which is then something to compare with.
    predicted = not request.spec.truth and any(task.get("predictions") for _, _, task in tasks)
    # Several people may have labelled one image. Merging their work would double the objects.
    by_images: dict[tuple[str, ...], list[tuple[Path, int, Json]]] = defaultdict(list)
    for out.file, position, task in tasks:
        out.at(_TASK, position)
        names = tuple(_image_names(task, out))
        for name in names:
            out.image(name)
        by_images[names] += [(out.file, position, entry) for entry in _entries(task, predicted, out)]
    first = request.spec.get("annotation") == "first-annotation"
    for names, found in by_images.items():
        if found:
            marked = [each for each in found if each[2].get("ground_truth")] or found
            out.file, position, entry = marked[0 if first else -1]
            _read_entry(entry, names, position + 1, out)

    labels = replace(out.finish(complete=True), format="Label Studio JSON")
    if several := sum(len(found) > 1 for found in by_images.values()):
        taken, other = ("first", "last") if first else ("last", "first")
        side, option = request.spec.side, request.spec.asking(f"{other}-annotation")
        note = Note(
            "several-annotations", _SEVERAL, side=side, count=several, taken=taken, option=option, other=other
        )
        return labels.noting(note)
    return labels


def _tasks(request: Request, out: Collector) -> Iterator[tuple[Path, int, Json]]:
    """Each task, with its file and its position there."""
    for _, out.file in request.each():
        document: Any = read_json(out.file, object, "JSON")
        for position, task in enumerate(document if isinstance(document, list) else [document]):
            out.at(_TASK, position)
            if not isinstance(task, dict):
                raise out.error("not-a-task", "this is not a Label Studio task")
            yield out.file, position, task


def _dicts(value: object) -> list[Json]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def _image_names(task: Json, out: Collector) -> list[str]:
    """The task's picture, or its pictures if it shows a list of them."""
    data = task["data"] if isinstance(task.get("data"), dict) else task

    def pictures(values: Json) -> list[str]:
        texts = {key: _path(value) for key, value in values.items() if isinstance(value, str) and value}
        found = [text for key, text in texts.items() if key == "image"]
        found += [text for text in texts.values() if without_suffix(text) != text]
        found += [text for key, text in texts.items() if key in ("img", "url", "ocr", "image_url")]
        return found[:1]

    names = pictures(data)
    for value in data.values():
        if not names and isinstance(value, list):
            names = [
                name for each in value for name in pictures(each if isinstance(each, dict) else {"": each})
            ]
    if not names:
        raise out.error("no-image", "the task's data names no picture")
    return names


def _path(url: str) -> str:
    """The file that a task's address stands for. Local storage has it in a parameter `d`."""
    local = re.search(r"[?&]d=([^&]*)", url)
    path = unquote(local[1] if local else url.partition("?")[0])
    return re.sub(r"^(\w+://[^/]*)?/*(data/upload/(\d+/)?)?", "", path)


def _entries(task: Json, predicted: bool, out: Collector) -> Iterator[Json]:
    """The task's annotations or predictions, each with its regions under `result`."""
    if "data" not in task:  # MIN: one annotation, with the regions under each control's name
        regions = [each for value in task.values() for each in _dicts(value) if _PLACING_KEYS & set(each)]
        yield {"result": [{**each, "value": each} for each in regions]}
        return
    written = task.get("predictions") if predicted else task.get("annotations") or task.get("completions")
    entries = _dicts(written)
    if written and not entries:
        raise out.error("ids-only", "the export holds only ids here, not boxes")
    yield from (each for each in entries if not (each.get("was_cancelled") or each.get("skipped")))


def _read_entry(entry: Json, names: tuple[str, ...], task_number: int, out: Collector) -> None:
    # A region's geometry, its label and any other fields can be separate results with one id.
    regions: dict[object, Json] = {}
    for index, result in enumerate(_dicts(entry.get("result"))):
        value = result.get("value")
        if isinstance(value, dict) and _PLACING_KEYS & set(value):
            key = (str(result.get("id") or index), *(str(value.get(each)) for each in ("x", "y", "points")))
            regions[key] = {**value, **result, **regions.get(key, {})}
    rows: dict[str, int | None] = {}  # by the id of a region
    keypoints: dict[str, list[tuple[str, tuple[float, float, float]]]] = defaultdict(list)  # by their parent
    for index, region in enumerate(regions.values()):
        out.at("task {parent}, region {number}", index, task_number)
        page = re.search(r"_(\d{1,6})$", str(region.get("to_name"))) if len(names) > 1 else None
        position = int(page[1]) if page else out.optional(region.get("item_index"), "item_index") or 0
        if not 0 <= position < len(names):
            raise out.error("unknown-picture", "the region is on a picture that the task does not have")
        width, height = (out.optional(region.get(f"original_{side}"), side) for side in ("width", "height"))
        image = out.image(names[int(position)], width, height)
        given = next((region[key] for key in _LABEL_KEYS if region.get(key)), [None])
        classes = given if isinstance(given, list) else [given]
        if _OBJECT_KEYS.isdisjoint(region):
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
        x, y, w, h = (out.number(region.get(key), key) / 100 for key in ("x", "y", "width", "height"))
        return Drawn((x, y, w, h))
    from reviewer.formats.readers import label_studio_shapes

    drawn = label_studio_shapes.drawn(region, width, height, out)
    return drawn and drawn._replace(box=corners_to_xywh(drawn.box))
