"""What CVAT and Label Studio demand of an import, as read from their source.

CVAT: `load_anno` in dataset_manager/formats/cvat.py, `match_dm_item` and `_import_shape` in bindings.py, the
`Label` model, and `validateParsedLabel` in its editor of raw labels.
Label Studio: tasks/validation.py, io_storages/localfiles/views.py, and `LabelInterface` in its SDK.
"""

import json
import re
from itertools import chain
from pathlib import PurePosixPath
from urllib.parse import parse_qs, urlparse
from xml.etree import ElementTree

from PIL import Image, ImageOps


def _upright_size(path):
    with Image.open(path) as picture:
        return ImageOps.exif_transpose(picture).size


def _check_cvat_labels(labels):
    assert len({label["name"] for label in labels}) == len(labels)
    for label in labels:
        assert label["name"] == label["name"].strip()
        assert 0 < len(label["name"]) <= 64
        assert label["type"] in ("any", "skeleton", "points")
        for each in label["attributes"]:
            assert each["input_type"] in ("checkbox", "number", "text", "radio", "select")
            assert isinstance(each["mutable"], bool)
            assert each["default_value"] in each["values"]
        if label["type"] == "skeleton":
            _check_cvat_labels(label["sublabels"])
            drawing = ElementTree.fromstring(f"<svg>{label['svg']}</svg>")
            nodes = {int(circle.get("data-node-id")) for circle in drawing.iter("circle")}
            assert len(nodes) == len(label["sublabels"])
            assert all(f'data-label-name="{part["name"]}"' in label["svg"] for part in label["sublabels"])
            for line in drawing.iter("line"):
                assert {int(line.get("data-node-from")), int(line.get("data-node-to"))} <= nodes


def checked_cvat(folder):
    """The shapes of each image, by its name."""
    labels = json.loads((folder / "labels.json").read_bytes())
    _check_cvat_labels(labels)
    by_name = {label["name"]: label for label in labels}
    images = ElementTree.parse(folder / "annotations.xml").findall("image")
    uploaded = sorted(path.name for path in (folder / "images").iterdir())
    assert len({PurePosixPath(name).stem for name in uploaded}) == len(uploaded)
    assert [(int(image.get("id")), image.get("name")) for image in images] == [*enumerate(uploaded)]
    for image in images:
        size = int(image.get("width")), int(image.get("height"))
        assert size == _upright_size(folder / "images" / image.get("name"))
        for shape in image:
            label, place = by_name[shape.get("label")], shape.attrib
            assert (label["type"] == "skeleton") == (shape.tag == "skeleton")
            known = {each["name"]: each for each in label["attributes"]}
            for each in shape.findall("attribute"):
                allowed = {"checkbox": ("true", "false"), "select": known[each.get("name")]["values"]}
                assert each.text in allowed.get(known[each.get("name")]["input_type"], [each.text])
            if shape.tag == "box":
                assert float(place["xtl"]) <= float(place["xbr"])
                assert float(place["ytl"]) <= float(place["ybr"])
                assert 0 <= float(place.get("rotation", 0)) <= 360
            elif shape.tag == "polygon":
                assert len([tuple(map(float, pair.split(","))) for pair in place["points"].split(";")]) >= 3
            elif shape.tag == "mask":
                assert sum(map(int, place["rle"].split(","))) == int(place["width"]) * int(place["height"])
                assert min(int(place["left"]), int(place["top"])) >= 0
            else:
                assert [point.get("label") for point in shape] == [
                    each["name"] for each in label["sublabels"]
                ]
                for point in shape:
                    assert {point.get("outside"), point.get("occluded")} <= {"0", "1"}
                    assert len([*map(float, point.get("points").split(","))]) == 2
    return {image.get("name"): list(image) for image in images}


def checked_label_studio(folder):
    """The task of each picture, by its name."""
    text = (folder / "config.xml").read_text(encoding="utf-8")
    names = re.findall(r'\bname="([^"]*)"', text)
    assert len(set(names)) == len(names)
    config = ElementTree.fromstring(text)
    (shown,) = config.iter("Image")
    controls = {each.get("name"): each for each in config if each.get("toName") == shown.get("name")}
    assert not any("$" in label.get("value") for label in config.iter("Label"))
    tasks = {}
    for task in json.loads((folder / "tasks.json").read_bytes()):
        address = urlparse(task["data"][shown.get("value").removeprefix("$")])
        picture = folder / parse_qs(address.query)["d"][0]
        assert (address.path, picture.parent) == ("/data/local-files/", folder / "images")
        assert picture.suffix.lower() in (".jpg", ".jpeg", ".png", ".bmp", ".webp")
        size, tasks[picture.name] = _upright_size(picture), task
        for entry in task.get("annotations", []) + task.get("predictions", []):
            assert 0 <= entry.get("score", 0) <= 1
            ids = [region["id"] for region in entry["result"]]
            assert len(set(ids)) == len(ids)
            for region in entry["result"]:
                control, value = controls[region["from_name"]], region["value"]
                assert (region["type"], region["to_name"]) == (control.tag.lower(), shown.get("name"))
                assert set(value[region["type"]]) <= {label.get("value") for label in control}
                assert (region["original_width"], region["original_height"]) == size
                assert region.get("parentID", ids[0]) in ids
                numbers = [value[key] for key in ("x", "y", "width", "height") if key in value]
                assert all(0 <= each <= 100 for each in chain(numbers, *value.get("points", [])))
                assert 0 <= value.get("rotation", 0) <= 360
                assert all(0 <= each <= 255 for each in value.get("rle", []))
    return tasks
