"""CVAT XML 1.1: one file of images, or of tracks through a video."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from reviewer.core.dataset import Shape
from reviewer.core.notes import Note
from reviewer.formats.io.documents import read_xml
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.shared.collector import Collector, Envelope, ellipse_corners, rotated
from reviewer.formats.splits import WHOLE

MAX_FRAMES = 1_000_000


def read(request: Request) -> Labels:
    out = Collector(request)
    root = read_xml(request.path)
    if root.tag != "annotations":
        raise out.error("wrong-root", "this is not CVAT XML: its root is <{tag}>", tag=root.tag)
    for name in root.iterfind("meta/*/labels/label/name"):
        if name.text and name.text.strip():
            out.declare(name.text)
    subsets = list(dict.fromkeys(subset for each in root if (subset := each.get("subset"))))
    chosen = WHOLE
    if len(subsets) > 1 or (subsets and request.split.wanted):
        chosen = request.split.choose([*subsets, WHOLE], request.path, default=WHOLE)
    only = None if chosen == WHOLE else chosen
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
        template = "All subsets are evaluated ({subsets}); {@split} chooses one."
        return labels.noting(Note("split", template, subsets=subsets))
    return labels


def _read_image(element: Element, by_subset: bool, out: Collector) -> None:
    name = element.get("name") or element.get("id") or ""
    out.at("image {parent}", parent=name)
    width, height = (out.optional(element.get(side), side) for side in ("width", "height"))
    image = out.image(f"{element.get('subset', '')}/{name}" if by_subset else name, width, height)
    for position, shape in enumerate(element):
        out.at("image {parent}, shape {number}", position, name)
        _read_shape(shape, shape.get("label"), image, out)


def _tasks(root: Element) -> list[Element]:
    return root.findall("meta/project/tasks/task") or root.findall("meta/task") or root.findall("meta/job")


def _frame(number: int, task: Element, root: Element, out: Collector) -> int:
    """The image of a frame, named as CVAT names it when it exports pictures."""
    if (size := task.find("original_size")) is None:
        size = root.find("meta/original_size")
    width, height = (
        out.optional(None if size is None else size.findtext(side), side) for side in ("width", "height")
    )
    folder = f"{task.findtext('name') or task.findtext('id')}/" if len(_tasks(root)) > 1 else ""
    return out.image(f"{folder}frame_{number:06d}", width, height, alias=f"{folder}{number}")


def _whole(text: str | None, what: str, out: Collector) -> int:
    value = out.number(text, what)
    if not (value.is_integer() and 0 <= value < 2**63):
        raise out.error("not-whole", "{field} must be a whole number, not {value}", field=what, value=text)
    return int(value)


def _add_frames(task: Element, root: Element, out: Collector) -> None:
    """Frames without objects are images too."""
    out.at("at meta")
    if task.findtext("stop_frame"):
        first, last = (_whole(task.findtext(tag) or "0", tag, out) for tag in ("start_frame", "stop_frame"))
        step = re.search(r"step=([1-9]\d{0,8})", task.findtext("frame_filter") or "")
        if last - first > MAX_FRAMES:
            raise out.error(
                "too-many-frames", "the video has more frames than the limit of {limit:,}", limit=MAX_FRAMES
            )
        for number in range(first, last + 1, int(step[1]) if step else 1):
            _frame(number, task, root, out)


def _read_track(track: Element, root: Element, out: Collector) -> None:
    tasks = _tasks(root) or [root]
    task = next((each for each in tasks if each.findtext("id") == track.get("task_id")), tasks[0])
    for shape in track:
        # `outside` marks where a track has ended; it is not an object.
        if shape.tag != "attribute" and shape.get("outside") not in ("1", "true"):
            out.at("track {parent}", parent=track.get("id", ""))
            frame = _whole(shape.get("frame"), "frame", out)
            out.at("track {parent}, frame {position}", frame, track.get("id", ""))
            _read_shape(shape, track.get("label"), _frame(frame, task, root, out), out)


def _read_shape(shape: Element, name: str | None, image: int, out: Collector) -> None:
    envelope = _envelope(shape, out)
    if envelope is None:
        out.skipped[f"shapes of type {shape.tag}"] += 1
        return
    fields = {
        (each.get("name") or "").lower(): (each.text or "").strip() for each in shape.iterfind("attribute")
    }
    written = shape.get("score") or fields.get("score") or fields.get("confidence")
    score = None if out.request.spec.truth else out.optional(written, "the score")
    out.box(image, name, *envelope, score, fields.get("difficult", "").lower() in ("1", "true"))


def _envelope(shape: Element, out: Collector) -> Envelope | None:
    def numbers(*keys: str) -> list[float]:
        return [out.number(shape.get(key), key) for key in keys]

    angle = out.optional(shape.get("rotation"), "rotation") or 0
    if shape.tag == "box":
        left, top, right, bottom = numbers("xtl", "ytl", "xbr", "ybr")
        corners = (left, top, right, bottom)
        return out.enclose(rotated(corners, angle)) if angle else (corners, Shape.BOX)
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
