"""Small ONNX networks whose answers are known, and pictures with their truth."""

import json
import zipfile

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from PIL import Image


def network(path, outputs, shape=(1, 3, 64, 64), metadata=None, kind=TensorProto.FLOAT, pixel=None, **saving):
    """It gives `outputs` for any picture. The input at the place `pixel` is added to the last one."""
    nodes, values = (
        [],
        [numpy_helper.from_array(np.asarray(each), f"{name}_") for name, each in outputs.items()],
    )
    for name in outputs:
        nodes.append(helper.make_node("Identity", [f"{name}_"], [name]))
    if pixel is not None:
        values.append(numpy_helper.from_array(np.array([pixel]), "place"))
        nodes[-1:] = [
            helper.make_node("GatherND", ["images", "place"], ["picked"]),
            helper.make_node("Cast", ["picked"], ["number"], to=TensorProto.FLOAT),
            helper.make_node("Add", [f"{name}_", "number"], [name]),
        ]
    inputs = [helper.make_tensor_value_info("images", kind, shape)]
    graph = helper.make_graph(
        nodes, "test", inputs, [onnx.ValueInfoProto(name=name) for name in outputs], values
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    helper.set_model_props(model, {key: str(value) for key, value in (metadata or {}).items()})
    onnx.save(model, path, **saving)
    return path


def floats(*rows):
    return np.array(rows, np.float32)


def plain(path, box=(16, 16, 32, 48), score=0.75, label=1, **options):
    """It finds one box, and leaves its preparation open."""
    outputs = {"boxes": floats(box), "labels": np.array([label]), "scores": floats(score)}
    return network(path, outputs, **options)


def final(path, box=(16, 16, 32, 48), score=0.75):
    """It finds one cat, as an end-to-end export of Ultralytics' would."""
    metadata = {"task": "detect", "names": {0: "dog", 1: "cat"}, "end2end": True}
    return network(path, {"output0": floats([[*box, score, 1]])}, metadata=metadata)


def picture(path, size=(128, 128), colour=(200, 100, 50), box=None, orientation=1):
    """`box` is painted white, in the stored pixels."""
    path.parent.mkdir(parents=True, exist_ok=True)
    image, exif = Image.new("RGB", size, colour), Image.Exif()
    if box:
        image.paste((255, 255, 255), box)
    exif[0x0112] = orientation
    image.save(path, exif=exif)
    return path


def truth(folder, boxes, size=(128, 128)):
    """COCO's, with a cat on each picture that `boxes` names. Ids are unlike the names and the model's."""
    images = [
        {"id": 50 - place, "file_name": name, "width": size[0], "height": size[1]}
        for place, name in enumerate(boxes)
    ]
    objects = [
        {"id": image["id"], "image_id": image["id"], "category_id": 7, "bbox": box, "area": 1, "iscrowd": 0}
        for image, box in zip(images, boxes.values(), strict=True)
    ]
    content = {"images": images, "annotations": objects, "categories": [{"id": 7, "name": "cat"}]}
    (folder / "truth.json").write_text(json.dumps(content), encoding="utf-8")
    return folder / "truth.json"


def cats(folder, count=3):
    """Pictures of 128 pixels, on which `final` is right."""
    for number in range(count):
        picture(folder / "images" / f"{number}.png", colour=(number, 0, 0))
    return truth(folder, {f"{number}.png": [32, 32, 32, 64] for number in range(count)})


def checkpoint_at(path):
    """An archive like PyTorch's."""
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("best/data.pkl", path.name)
    return path


def pretend_package(folder, monkeypatch, name, code):
    """Puts a package of that name on the path. The file that it gives exists once that was imported."""
    (folder / "packages").mkdir(exist_ok=True)
    marker = folder / f"{name}-was-imported"
    text = f"import os, pathlib\npathlib.Path({str(marker)!r}).touch()\n{code}\n"
    (folder / "packages" / f"{name}.py").write_text(text, encoding="utf-8")
    monkeypatch.syspath_prepend(folder / "packages")
    return marker


_TORCH = """
from contextlib import nullcontext as inference_mode
from unittest.mock import MagicMock
cuda = device = from_numpy = MagicMock()
"""
_ULTRALYTICS = """
from unittest.mock import MagicMock
import numpy as np
def YOLO(path):
    loaded = MagicMock(task="detect", names={0: "dog", 1: "cat"}, overrides={"imgsz": 96})
    module = loaded.model.float().to().eval()
    module.configure_mock(stride=np.array([32]), yaml={}, end2end=True)
    module().cpu().numpy.return_value = np.array([[[40, 40, 64, 88, 0.75, 1]]], "f")
    return loaded
"""


def pretend_ultralytics(folder, monkeypatch):
    """Any checkpoint then finds the `cats`, scaled to 96 pixels and padded to 128."""
    pretend_package(folder, monkeypatch, "torch", _TORCH)
    return pretend_package(folder, monkeypatch, "ultralytics", _ULTRALYTICS)
