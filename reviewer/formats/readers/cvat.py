"""CVAT XML 1.1: one file of images, or of tracks through a video."""

import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from reviewer.core.notes import Note
from reviewer.core.provenance import RecordList
from reviewer.formats.io.documents import read_xml
from reviewer.formats.labels import Labels, Request, clean_name
from reviewer.formats.readers.shared.collector import Collector, Drawn, extent
from reviewer.formats.splits import WHOLE

MAX_FRAMES = 1_000_000


class _Objects(Collector):
    """Skeletons are read last, once every group is known."""

    def __init__(self, request: Request) -> None:
        super().__init__(request)
        self.groups: dict[tuple[int, str | None], list[tuple[int, str]]] = {}  # rows and classes, by image
        # Each skeleton, with its owner, its image and its record.
        self.waiting: list[tuple[Element, Element, int, RecordList, int]] = []


def read(request: Request) -> Labels:
    out = _Objects(request)
    root = read_xml(request.path)
    if root.tag != "annotations":
        raise out.error("wrong-root", "this is not CVAT XML: its root is <{tag}>", tag=root.tag)
    declared = root.findall("meta/*/labels/label")
    for label in declared:  # one with a parent is a point of a skeleton
        if (name := label.findtext("name", "")).strip() and not label.findtext("parent"):
            out.declare(name)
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
    if out.waiting:
        _read_skeletons(declared, out)
    if root.find("image") is None:
        for task in _tasks(root):
            if only is None or task.findtext("subset") == only:
                _add_frames(task, root, out)
    labels = replace(out.finish(complete=True), format="CVAT XML")
    if len(subsets) > 1 and only is None:
        template = "All subsets are evaluated ({subsets}); {@split} chooses one."
        return labels.noting(Note("split", template, subsets=subsets))
    return labels


def _read_image(element: Element, by_subset: bool, out: _Objects) -> None:
    name = element.get("name") or element.get("id") or ""
    out.at("image {parent}", parent=name)
    width, height = (out.optional(element.get(side), side) for side in ("width", "height"))
    image = out.image(f"{element.get('subset', '')}/{name}" if by_subset else name, width, height)
    out.at("image {parent}, shape {number}", parent=name)
    for out.position, shape in enumerate(element):
        _read_shape(shape, shape, image, out)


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


def _read_track(track: Element, root: Element, out: _Objects) -> None:
    tasks = _tasks(root) or [root]
    task = next((each for each in tasks if each.findtext("id") == track.get("task_id")), tasks[0])
    for shape in track:
        # `outside` marks where a track has ended; it is not an object.
        if shape.tag != "attribute" and shape.get("outside") not in ("1", "true"):
            out.at("track {parent}", parent=track.get("id", ""))
            frame = _whole(shape.get("frame"), "frame", out)
            out.at("track {parent}, frame {position}", frame, track.get("id", ""))
            _read_shape(shape, track, _frame(frame, task, root, out), out)


def _read_shape(shape: Element, owner: Element, image: int, out: _Objects) -> None:
    """`owner` has the label and the group: it is the shape itself, or its track."""
    if shape.tag == "skeleton":
        out.waiting.append((shape, owner, image, out.records, out.position))
        return
    drawn: Drawn | None
    if shape.tag == "box" and not out.optional(shape.get("rotation"), "rotation"):
        drawn = Drawn(out.corners(shape.get, ("xtl", "ytl", "xbr", "ybr")))
    else:
        from reviewer.formats.readers import cvat_shapes

        drawn = cvat_shapes.drawn(shape, image, out)
    if drawn is None:
        out.skipped[f"shapes of type {shape.tag}"] += 1
    elif (row := _add(shape, owner, image, drawn, out)) is not None and owner.get("group_id"):
        out.groups.setdefault((image, owner.get("group_id")), []).append((row, owner.get("label", "")))


def _add(shape: Element, owner: Element, image: int, drawn: Drawn, out: Collector) -> int | None:
    fields = {}
    for each in shape.findall("attribute"):
        fields[each.get("name", "").lower()] = (each.text or "").strip()
    written = shape.get("score") or fields.get("score") or fields.get("confidence")
    score = None if out.request.spec.truth else out.optional(written, "the score")
    difficult = fields.get("difficult", "").lower() in ("1", "true")
    return out.add(image, owner.get("label"), drawn, score, difficult)


def _read_skeletons(labels: list[Element], out: _Objects) -> None:
    """One that is grouped with a single other shape gives that its keypoints. Any other is an object."""
    from reviewer.formats.readers import cvat_shapes

    declared = {each.findtext("name"): cvat_shapes.declared_skeleton(each, labels) for each in labels}
    for shape, owner, image, records, position in out.waiting:
        out.at(records.place, position, records.parent)
        if not (points := cvat_shapes.keypoints(shape, out)):
            continue
        group = out.groups.pop((image, owner.get("group_id")), [])
        row: int | None
        if len(group) == 1:
            row, name = group[0]
        else:
            drawn = Drawn(extent([point[:2] for point in points.values()]), own_box=False)
            row, name = _add(shape, owner, image, drawn, out), owner.get("label", "")
        if skeleton := declared.get(owner.get("label")):
            out.skeletons.setdefault(clean_name(name), skeleton)
        out.pose(row, list(points.items()))
