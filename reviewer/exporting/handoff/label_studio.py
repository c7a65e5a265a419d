"""Label Studio's tasks, and the labelling config that they need. Places are percentages of the picture."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import msgspec
import numpy as np

from reviewer.core.arrays import Floats
from reviewer.core.geometry import from_corners, to_corners
from reviewer.core.progress import Progress, reported
from reviewer.core.shapes import quads
from reviewer.core.shapes.cutting import cut_polygon
from reviewer.core.shapes.rle import Rle
from reviewer.exporting.handoff.names import renamed_notes, tool_names
from reviewer.exporting.handoff.regions import Item, Region, pixel_runs, rotated_rectangle
from reviewer.formats.writers.common import Written, counted

PICTURES = "images"
# The name of each control in the config, and its tag.
_CONTROLS = {
    "box": "RectangleLabels",
    "polygon": "PolygonLabels",
    "mask": "BrushLabels",
    "keypoint": "KeyPointLabels",
}
_CUT = "Cut to the picture's edge, beyond which Label Studio takes nothing: {count:# box|# boxes}."
_OUTSIDE = "Left out for lying outside the picture: {count:# box|# boxes}."
_POINTS_OUTSIDE = "Left out for lying outside the picture: {count:# keypoint|# keypoints}."
_HIDDEN = "Label Studio has no hidden keypoints. Written as visible: {count:# keypoint|# keypoints}."
_IGNORED = "Label Studio has no crowds or difficult objects. Written as ordinary: {count:# object|# objects}."
_INSTRUCTIONS = """\
To import this into Label Studio

1. Start Label Studio with these two environment variables, so that it may show the pictures:
       LABEL_STUDIO_LOCAL_FILES_SERVING_ENABLED=true
       LABEL_STUDIO_LOCAL_FILES_DOCUMENT_ROOT=<the full path of the folder that holds this file>
   With Docker, mount this folder, and give the paths as the container sees them.
2. Create a project. Under Labeling Setup choose Custom template, and paste the text of config.xml.
3. In the project's Settings, under Cloud Storage, add a source storage of the type Local files. Its path is
   the full path of the folder "images". Save it, but do not sync it, which would add every picture again.
4. Choose Import, and then tasks.json.

A labelled image has its labels as an annotation. The model's boxes are a prediction beside it, from which
you can start a new annotation. Open labelled tasks from the list: "Label All Tasks" passes over them.

To bring the work back, export the project as JSON and open that file as the truth.
"""

Json = dict[str, Any]


def label_studio_files(
    items: Sequence[Item], classes: Sequence[str], model: str, progress: Progress
) -> Written:
    """Every item has a size. `model` names the predictions."""
    skeletons = dict.fromkeys(each.skeleton for item in items for each in item.regions if each.skeleton)
    points = list(dict.fromkeys(name for skeleton in skeletons for name in skeleton.names))
    # Label Studio reads `$name` in a label as a field of the task.
    names = tool_names([*classes, *points], lambda name: name.replace("$", "＄"))
    results = _Results(names)
    tasks = []
    for item in reported(items, "Writing labels", progress):
        address = "/data/local-files/?d=" + quote(f"{PICTURES}/{item.file}", errors="replace")
        task: Json = {"data": {"image": address}}
        if item.is_labelled:
            task["annotations"] = [{"result": results.of(item, item.labels, "label")}]
        if offered := item.predictions if item.is_labelled else item.regions:
            prediction: Json = {"model_version": model, "result": results.of(item, offered, "prediction")}
            scores = [each.score for each in offered if each.score is not None]
            if scores and 0 <= (mean := sum(scores) / len(scores)) <= 1:  # it refuses any other
                prediction["score"] = round(mean, 5)
            task["predictions"] = [prediction]
        tasks.append(msgspec.json.encode(task))
    listed = {
        control: [names[name] for name in (points if control == "keypoint" else classes)]
        for control in _CONTROLS
        if control in (results.controls or {"box"})
    }
    files = {
        "tasks.json": b"[\n" + b",\n".join(tasks) + b"\n]\n",
        "config.xml": _config(listed),
        "README.txt": _INSTRUCTIONS.encode(),
    }
    return Written(files, [*counted(results.remarks), *renamed_notes(names, "Label Studio")])


def _config(labels: dict[str, list[str]]) -> bytes:
    view = Element("View")
    SubElement(view, "Image", name="image", value="$image", zoom="true", zoomControl="true")
    for control, names in labels.items():
        if len(labels) > 1:
            SubElement(view, "Header", value=control.capitalize(), size="5")
        element = SubElement(view, _CONTROLS[control], name=control, toName="image")
        for name in names or ["object"]:
            SubElement(element, "Label", value=name)
    indent(view)
    return tostring(view, "unicode").encode() + b"\n"


class _Results:
    def __init__(self, names: dict[str, str]) -> None:
        self._names = names
        self.remarks = Counter[str]()
        self.controls: set[str] = set()  # those that have been used

    def of(self, item: Item, regions: Sequence[Region], kind: str) -> list[Json]:
        size = np.array(item.size, float)
        results = []
        for number, region in enumerate(regions, 1):
            self.remarks[_IGNORED] += region.ignored
            if (placed := self._placed(region, size)) is None:
                self.remarks[_OUTSIDE] += 1
                continue
            own = self._result(f"{kind}-{number}", size, region.name, *placed)
            results.append(own if region.score is None else own | {"score": region.score})
            results += self._keypoints(region, size, own["id"])
        return results

    def _result(self, key: str, size: Floats, name: str, control: str, value: Json) -> Json:
        self.controls.add(control)
        kind = _CONTROLS[control].lower()
        return {
            "id": key,
            "type": kind,
            "from_name": control,
            "to_name": "image",
            "original_width": round(size[0]),
            "original_height": round(size[1]),
            "image_rotation": 0,
            "value": value | {kind: [self._names[name]]},
        }

    def _placed(self, region: Region, size: Floats) -> tuple[str, Json] | None:
        """Its control and its place. None if it is outside the picture."""
        shape = region.shape
        if shape.rle:
            return "mask", {"format": "rle", "rle": _brush(shape.rle)}
        if shape.corners and (turned := _turned_rectangle(region, size)):
            return "box", turned
        outline = shape.corners or (shape.polygons[0] if shape.polygons else ())
        points = np.array(outline) if outline else to_corners(region.xywh).reshape(2, 2)
        inside = points.clip(0, size)
        if (beyond := np.abs(points - inside).max()) and outline:
            inside = cut_polygon(points, tuple(size))
        if beyond and not (len(inside) and np.ptp(inside, axis=0).all()):
            return None
        self.remarks[_CUT] += int(beyond > 1)
        if outline:
            return "polygon", {"points": _percent(inside, size), "closed": True}
        (x, y), (width, height) = _percent(from_corners(inside.ravel()).reshape(2, 2), size)
        return "box", {"x": x, "y": y, "width": width, "height": height, "rotation": 0}

    def _keypoints(self, region: Region, size: Floats, parent: str) -> Iterator[Json]:
        names = region.skeleton.names if region.skeleton else ()
        for nth, (name, (*place, visibility)) in enumerate(zip(names, region.shape.keypoints, strict=False)):
            if visibility <= 0:
                continue
            x, y = _percent(np.array(place), size)
            if not (0 <= x <= 100 and 0 <= y <= 100):
                self.remarks[_POINTS_OUTSIDE] += 1
                continue
            self.remarks[_HIDDEN] += visibility == 1
            result = self._result(
                f"{parent}-{nth + 1}", size, name, "keypoint", {"x": x, "y": y, "width": 0.5}
            )
            yield result | {"parentID": parent}


def _percent(points: Floats, size: Floats) -> Any:
    return (points / size * 100).round(6).tolist()


def _turned_rectangle(region: Region, size: Floats) -> Json | None:
    """It turns about its first corner, which may be any of the four. None if no choice is within 0 to 100."""
    x, y, width, height, degrees = rotated_rectangle(region)
    corners = quads.from_rotated(np.array([[x, y, width, height, math.radians(degrees)]]))[0]
    for turns, corner in enumerate(corners):
        sides = (height, width) if turns % 2 else (width, height)
        numbers = [*_percent(corner, size), *_percent(np.array(sides), size)]
        if all(0 <= each <= 100 for each in numbers):
            place = dict(zip(("x", "y", "width", "height"), numbers, strict=True))
            return place | {"rotation": (degrees + 90 * turns) % 360}
    return None


def _brush(mask: Rle) -> list[int]:
    """The picture's four channels as runs, packed into bits as `readers/label_studio_shapes.py` describes."""
    widths = (3, 4, 8, 16)
    bits = [f"{mask.width * mask.height * 4:032b}{8 - 1:05b}", *(f"{width - 1:04b}" for width in widths)]
    for nth, pixels in enumerate(pixel_runs(mask).tolist()):
        left = pixels * 4
        while left:
            length = min(left, 1 << widths[-1])
            which = next(which for which, width in enumerate(widths) if length <= 1 << width)
            bits.append(f"1{which:02b}{length - 1:0{widths[which]}b}{255 * (nth % 2):08b}")
            left -= length
    text = "".join(bits)
    text += "0" * (-len(text) % 16)  # some releases refuse an odd number of bytes
    return list(int(text, 2).to_bytes(len(text) // 8))
