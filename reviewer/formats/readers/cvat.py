"""CVAT XML 1.1: one file of images, or of tracks through a video."""

import math
import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from reviewer.formats.discovery.splits import choose_split
from reviewer.formats.io.documents import read_xml
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.collector import Collector, Corners, ellipse_corners, rotated

MAX_FRAMES = 1_000_000


def read(request: Request) -> Labels:
    out = Collector(request)
    root = read_xml(request.path)
    if root.tag != "annotations":
        raise out.error(f"this is not CVAT XML: its root is <{root.tag}>")
    for name in root.iterfind("meta/*/labels/label/name"):
        if name.text and name.text.strip():
            out.declare(name.text)
    subsets = list(dict.fromkeys(subset for each in root if (subset := each.get("subset"))))
    only = choose_split(subsets, request.split, request.path) if subsets and request.split else None
    for element in root:
        if only is None or element.get("subset") == only:
            if element.tag == "image":
                _read_image(element, len(subsets) > 1, out)
            elif element.tag == "track":
                _read_track(element, root, out)
    if root.find("image") is None:
        for task in _tasks(root):
            if only is None or task.findtext("subset") == only:
                _add_frames(task, root, out)
    labels = replace(out.finish(complete=True), format="CVAT XML")
    if len(subsets) > 1 and only is None:
        return labels.noting(
            "split", f"All subsets are evaluated ({', '.join(subsets)}); --split chooses one."
        )
    return labels


def _read_image(element: Element, by_subset: bool, out: Collector) -> None:
    name = element.get("name") or element.get("id") or ""
    out.place = f"image {name}"
    width, height = (out.optional(element.get(side), side) for side in ("width", "height"))
    image = out.image(f"{element.get('subset', '')}/{name}" if by_subset else name, width, height)
    for number, shape in enumerate(element, 1):
        out.place = f"image {name}, shape {number}"
        _read_shape(shape, shape.get("label"), image, out)


def _tasks(root: Element) -> list[Element]:
    return root.findall("meta/project/tasks/task") or root.findall("meta/task") or root.findall("meta/job")


def _frame(number: int, task: Element, root: Element, out: Collector) -> int:
    """The image of a frame, named as CVAT names it when it exports pictures."""
    size = (
        task.find("original_size")
        if task.find("original_size") is not None
        else root.find("meta/original_size")
    )
    width, height = (
        out.optional(None if size is None else size.findtext(side), side) for side in ("width", "height")
    )
    folder = f"{task.findtext('name') or task.findtext('id')}/" if len(_tasks(root)) > 1 else ""
    return out.image(f"{folder}frame_{number:06d}", width, height, alias=f"{folder}{number}")


def _whole(text: str | None, what: str, out: Collector) -> int:
    value = out.number(text, what)
    if not (math.isfinite(value) and value == int(value) and value >= 0):
        raise out.error(f"{what} must be a whole number, not {text}")
    return int(value)


def _add_frames(task: Element, root: Element, out: Collector) -> None:
    """Frames without objects are images too."""
    out.place = "at meta"
    if task.findtext("stop_frame"):
        first, last = (_whole(task.findtext(tag) or "0", tag, out) for tag in ("start_frame", "stop_frame"))
        step = re.search(r"step=([1-9]\d{0,8})", task.findtext("frame_filter") or "")
        if last - first > MAX_FRAMES:
            raise out.error(f"the video has more frames than the limit of {MAX_FRAMES:,}")
        for number in range(first, last + 1, int(step[1]) if step else 1):
            _frame(number, task, root, out)


def _read_track(track: Element, root: Element, out: Collector) -> None:
    tasks = _tasks(root) or [root]
    task = next((each for each in tasks if each.findtext("id") == track.get("task_id")), tasks[0])
    for shape in track:
        out.place = f"track {track.get('id')}, frame {shape.get('frame')}"
        # `outside` marks where a track has ended; it is not an object.
        if shape.tag != "attribute" and shape.get("outside") not in ("1", "true"):
            image = _frame(_whole(shape.get("frame"), "frame", out), task, root, out)
            _read_shape(shape, track.get("label"), image, out)


def _read_shape(shape: Element, name: str | None, image: int, out: Collector) -> None:
    box = _box(shape, out)
    if box is None:
        out.skipped[f"shapes of type {shape.tag}"] += 1
        return
    fields = {
        (each.get("name") or "").lower(): (each.text or "").strip() for each in shape.iterfind("attribute")
    }
    written = shape.get("score") or fields.get("score") or fields.get("confidence")
    score = None if out.request.spec.truth else out.optional(written, "the score")
    out.box(image, name, box, score, fields.get("difficult", "").lower() in ("1", "true"))


def _box(shape: Element, out: Collector) -> Corners | None:
    def numbers(*keys: str) -> list[float]:
        return [out.number(shape.get(key), key) for key in keys]

    angle = out.optional(shape.get("rotation"), "rotation") or 0
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        corners = (left, top, right, bottom)
        return out.enclose(rotated(corners, angle)) if angle else corners
    if shape.tag == "polygon":
        pairs = [pair.partition(",") for pair in shape.get("points", "").split(";") if pair.strip()]
        return out.enclose(
            [(out.number(x, "a point's x"), out.number(y, "a point's y")) for x, _, y in pairs]
        )
    if shape.tag == "ellipse":
        x, y, across, down = numbers("cx", "cy", "rx", "ry")
        return out.enclose(ellipse_corners(x, y, across, down, angle))
    if shape.tag == "mask":
        left, top, width, height = numbers("left", "top", "width", "height")
        return out.enclose([(left, top), (left + width, top + height)])
    return None
