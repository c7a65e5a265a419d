"""Whole datasets in each format, written and read by plain loops that share no code with the product."""

import json
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np
import yaml
from PIL import Image, ImageOps

from tests.formats.scene import picture, write
from tests.review.label_rules import dota_objects, yolo_boxes

SIZE = (200, 100)


class Label(NamedTuple):
    name: str
    box: tuple  # left, top, width and height, in pixels
    ignored: bool = False
    outline: tuple = ()  # x, y, x, y...
    keypoints: tuple = ()  # x, y and a flag for each


def write_dataset(folder, kind, splits, numbers):
    """`splits` has each image's labels by split and file name, and `numbers` each class's number."""
    for split, images in splits.items():
        pictures = {"yolo": f"images/{split}", "coco": split, "voc": "JPEGImages", "dota": f"{split}/images"}
        for name in images:
            picture(folder / pictures[kind] / name, SIZE)
    {"yolo": _write_yolo, "coco": write_coco, "voc": _write_voc, "dota": _write_dota}[kind](
        folder, splits, numbers
    )
    return folder


def _stem(name):
    return name.rpartition(".")[0]


def _write_yolo(folder, splits, numbers):
    config = {split: f"images/{split}" for split in splits} | {"names": {n: c for c, n in numbers.items()}}
    for split, images in splits.items():
        for name, labels in images.items():
            rows = []
            for each in labels:
                x, y, width, height = np.divide(each.box, SIZE * 2)
                row = [x + width / 2, y + height / 2, width, height]
                row += np.ravel(np.reshape(each.keypoints, (-1, 3)) / [*SIZE, 1]).tolist()
                row = np.ravel(np.reshape(each.outline, (-1, 2)) / SIZE) if each.outline else row
                rows.append(" ".join(map(str, [numbers[each.name], *row])) + "\n")
                config |= {"kpt_shape": [2, 3], "flip_idx": [1, 0]} if each.keypoints else {}
            write(folder / f"labels/{split}/{_stem(name)}.txt", "".join(rows))
    write(folder / "data.yaml", yaml.safe_dump(config))


def write_coco(folder, splits, numbers):
    for split, images in splits.items():
        records, skeleton = [], {}
        for key, labels in enumerate(images.values(), 100):
            for each in labels:
                record = {"id": 7 * len(records) + 1, "image_id": key, "category_id": numbers[each.name]}
                record |= {"bbox": each.box, "area": each.box[2] * each.box[3], "iscrowd": int(each.ignored)}
                record |= {"segmentation": [each.outline]} if each.outline else {}
                if each.keypoints:
                    record |= {
                        "keypoints": each.keypoints,
                        "num_keypoints": np.count_nonzero(each.keypoints[2::3]).item(),
                    }
                    skeleton = {"keypoints": ["left_eye", "right_eye"]}
                records.append(record)
        document = {
            "images": [
                {"id": key, "file_name": name, "width": SIZE[0], "height": SIZE[1]}
                for key, name in enumerate(images, 100)
            ],
            "annotations": records,
            "categories": [{"id": number, "name": name} | skeleton for name, number in numbers.items()],
        }
        write(folder / f"annotations/instances_{split}.json", document)


def _write_voc(folder, splits, numbers):
    for split, images in splits.items():
        write(folder / f"ImageSets/Main/{split}.txt", "".join(f"{_stem(name)}\n" for name in images))
        for name, labels in images.items():
            text = f"<filename>{name}</filename><size><width>200</width><height>100</height></size>"
            for each in labels:
                x, y, width, height = each.box
                box = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + width}</xmax><ymax>{y + height}</ymax>"
                about = f"<name>{each.name.replace('&', '&amp;')}</name><pose>Left</pose>"
                text += (
                    f"<object>{about}<difficult>{each.ignored:d}</difficult><bndbox>{box}</bndbox></object>"
                )
            write(folder / f"Annotations/{_stem(name)}.xml", f"<annotation>{text}</annotation>")


def _write_dota(folder, splits, numbers):
    for split, images in splits.items():
        for name, labels in images.items():
            rows = [f"{' '.join(map(str, each.outline))} {each.name} {each.ignored:d}\n" for each in labels]
            write(folder / f"{split}/labelTxt/{_stem(name)}.txt", "gsd:0.5\n" + "".join(rows))


def read_dataset(folder, kind, coco_class=None):
    """As a trainer would: the labels of each picture by split, and the classes' numbers if there are any."""
    if kind == "coco":
        return _read_coco(Path(folder), coco_class)
    return {"yolo": _read_yolo, "voc": _read_voc, "dota": _read_dota}[kind](Path(folder))


def upright_size(path):
    with Image.open(path) as image:
        return ImageOps.exif_transpose(image).size


def _around(outline):
    points = np.reshape(outline, (-1, 2))
    return (*points.min(axis=0), *np.ptp(points, axis=0))


def _read_yolo(folder):
    config = yaml.safe_load((folder / "data.yaml").read_bytes())
    names, shape, splits = config["names"], config.get("kpt_shape", (0, 0)), {}
    assert "path" not in config
    assert list(names) == list(range(config["nc"]))
    for pictures in (folder / config[key] for key in ("train", "val", "test") if key in config):
        splits[pictures.name] = images = {}
        for path in pictures.rglob("*.*"):
            name, size = path.relative_to(pictures).as_posix(), upright_size(path)
            file = folder / f"labels/{pictures.name}/{_stem(name)}.txt"
            yolo_boxes(file, len(names), shape)
            images[name] = [_yolo_label(line, names, size, shape) for line in file.read_text().splitlines()]
    return splits, {name: number for number, name in names.items()}


def _yolo_label(line, names, size, shape):
    number, *row = line.split()
    row = np.array(row, float)
    if len(row) > 4 and not shape[0]:
        outline = tuple(np.ravel(row.reshape(-1, 2) * size))
        return Label(names[int(number)], _around(outline), outline=outline)
    box = np.array([*(row[:2] - row[2:4] / 2), *row[2:4]]) * (size * 2)
    points = row[4:].reshape(-1, shape[1] or 3)
    points[:, :2] *= size
    return Label(names[int(number)], tuple(box), keypoints=tuple(points.ravel()))


def _read_coco(folder, coco_class):
    splits, numberings = {}, []
    for file in (folder / "annotations").iterdir():
        json.loads(file.read_text("ascii"))
        truth, split = coco_class(file), file.stem.removeprefix("instances_")
        assert len(truth.anns) == len(truth.dataset["annotations"])
        numberings.append({each["name"]: key for key, each in truth.cats.items()})
        splits[split] = images = {}
        for key, image in truth.imgs.items():
            assert upright_size(folder / split / image["file_name"]) == (image["width"], image["height"])
            images[image["file_name"]] = [
                Label(
                    truth.cats[each["category_id"]]["name"],
                    tuple(each["bbox"]),
                    bool(each["iscrowd"]),
                    tuple(each.get("segmentation", [()])[0]),
                    tuple(each.get("keypoints", ())),
                )
                for each in truth.imgToAnns[key]
            ]
    assert all(each == numberings[0] for each in numberings)
    return splits, numberings[0]


def _read_voc(folder):
    splits = {}
    for file in (folder / "ImageSets/Main").iterdir():
        splits[file.stem] = images = {}
        for stem in file.read_text("utf-8").splitlines():
            root = ElementTree.parse(folder / f"Annotations/{stem}.xml").getroot()
            size = tuple(int(root.findtext(f"size/{side}")) for side in ("width", "height"))
            assert upright_size(folder / "JPEGImages" / root.findtext("filename")) == size
            images[root.findtext("filename")] = [
                Label(
                    item.findtext("name"),
                    _around(
                        [float(item.findtext(f"bndbox/{tag}")) for tag in ("xmin", "ymin", "xmax", "ymax")]
                    ),
                    item.findtext("difficult") == "1",
                )
                for item in root.findall("object")
            ]
    return splits, None


def _read_dota(folder):
    return {
        split.name: {
            path.name: [
                Label(name, _around(corners), bool(flag), tuple(corners.ravel()))
                for corners, name, flag in dota_objects(split / f"labelTxt/{path.stem}.txt")
            ]
            for path in (split / "images").iterdir()
        }
        for split in folder.iterdir()
        if split.is_dir()
    }, None


def rounded(splits):
    """To a thousandth of a pixel, so that two can be compared."""

    def numbers(values):
        return tuple(round(float(each), 3) for each in values)

    return {
        split: {
            name: [
                Label(c, numbers(box), ignored, numbers(line), numbers(points))
                for c, box, ignored, line, points in labels
            ]
            for name, labels in images.items()
        }
        for split, images in splits.items()
    }


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }
