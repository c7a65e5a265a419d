"""The boxes of `scene`, written out as each tool would write them."""

import csv
import json
from xml.sax.saxutils import escape, quoteattr

import duckdb
import numpy as np

from tests.formats.scene import (
    CLASSES,
    OBJECTS,
    PREDICTIONS,
    SIZES,
    centred,
    corners,
    folder,
    pictures,
    write,
)


def _by_image(boxes):
    groups = {}
    for box in boxes:
        groups.setdefault(box[0], []).append(box)
    return groups


def _score(box, key="score"):
    return {key: box[6]} if len(box) > 6 else {}


def coco_document(boxes=OBJECTS, sizes=SIZES, classes=CLASSES, first_id=1):
    images = {name: index for index, name in enumerate(sizes, first_id)}
    return {
        "images": [
            {"id": key, "file_name": f"{name}.jpg", "width": sizes[name][0], "height": sizes[name][1]}
            for name, key in images.items()
        ],
        "categories": [{"id": key, "name": name} for key, name in enumerate(classes, 1)],
        "annotations": [
            {
                "id": key,
                "image_id": images[box[0]],
                "category_id": classes.index(box[1]) + 1,
                "bbox": list(box[2:6]),
            }
            | _score(box)
            for key, box in enumerate(boxes, 1)
        ],
    }


def results(boxes=PREDICTIONS, image_id=lambda name: "abc".index(name) + 1, first_class=1):
    return [
        {
            "image_id": image_id(box[0]),
            "category_id": CLASSES.index(box[1]) + first_class,
            "bbox": list(box[2:6]),
        }
        | _score(box)
        for box in boxes
    ]


def coco(root, boxes=OBJECTS):
    return write(root / "coco.json", coco_document(boxes))


def coco_with_own_ids(root, boxes):
    return write(root / "coco.json", coco_document(boxes, dict(reversed(SIZES.items())), sorted(CLASSES)))


def ultralytics(root, boxes):
    records = [each | {"file_name": f"{each['image_id']}.jpg"} for each in results(boxes, str)]
    write(root / "predictions.json", records)
    return root


def json_lines(root, boxes):
    records = [{"image_id": box[0], "category_id": box[1], "bbox": box[2:6]} | _score(box) for box in boxes]
    return write(root / "boxes.jsonl", "\n".join(map(json.dumps, records)))


def json_per_image(root, boxes):
    lines = [
        {
            "image": f"{name}.jpg",
            "boxes": [corners(box) for box in own],
            "labels": [box[1] for box in own],
            "scores": [box[6] for box in own],
        }
        for name, own in _by_image(boxes).items()
    ]
    return write(root / "boxes.jsonl", "\n".join(map(json.dumps, lines)))


def ultralytics_summaries(root, boxes):
    def record(box):
        place = dict(zip(("x1", "y1", "x2", "y2"), corners(box), strict=True))
        return {"name": box[1], "class": CLASSES.index(box[1]), "confidence": box[6], "box": place}

    return folder(root, {f"{name}.json": list(map(record, own)) for name, own in _by_image(boxes).items()})


def text(root, boxes, row=lambda box: (box[1], *box[6:], *corners(box))):
    lines = {name: [" ".join(map(str, row(box))) for box in own] for name, own in _by_image(boxes).items()}
    return folder(root, {f"{name}.txt": "\n".join(own) + "\n" for name, own in lines.items()})


def yolo_row(box):
    return CLASSES.index(box[1]), *centred(box), *box[6:]


def yolo(root, boxes):
    write(root / "classes.txt", "\n".join(CLASSES))
    return text(root, boxes, yolo_row)


def yolo_yaml(root, boxes=OBJECTS):
    text(root / "labels/val", boxes, yolo_row)
    pictures(root / "images/val")
    return write(root / "data.yaml", f"train: images/train\nval: images/val\nnames: [{', '.join(CLASSES)}]\n")


def darknet(root, boxes):
    pictures(text(root / "obj", boxes, yolo_row))
    write(root / "obj.names", "\n".join(CLASSES))
    write(root / "test.txt", "\n".join(f"data/obj/{name}.jpg" for name in SIZES))
    return write(
        root / "obj.data",
        "classes = 3\ntrain = data/train.txt\nvalid = data/test.txt\nnames = data/obj.names\n",
    )


def darknet_json(root, boxes):
    def record(box):
        place = dict(zip(("center_x", "center_y", "width", "height"), centred(box), strict=True))
        return {
            "class_id": CLASSES.index(box[1]),
            "name": box[1],
            "relative_coordinates": place,
            "confidence": box[6],
        }

    frames = [
        {"frame_id": number, "filename": f"data/test/{name}.jpg", "objects": list(map(record, own))}
        for number, (name, own) in enumerate(_by_image(boxes).items(), 1)
    ]
    # darknet writes a Windows path without escaping it.
    return write(root / "result.json", json.dumps(frames).replace("/", "\\"))


def kitti(root, boxes):
    return text(
        root,
        boxes,
        lambda box: (box[1], "0.00", 0, -1.5, *corners(box), 1.5, 1.6, 3.9, 1, 1.5, 20, -1.5, *box[6:]),
    )


def voc_results(root, boxes):
    lines = {
        name: [" ".join(map(str, (box[0], box[6], *corners(box)))) for box in boxes if box[1] == name]
        for name in CLASSES
    }
    return folder(root, {f"comp4_det_test_{name}.txt": "\n".join(own) for name, own in lines.items()})


def voc_object(name, box, more=""):
    tags = "".join(
        f"<{tag}>{value}</{tag}>" for tag, value in zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True)
    )
    return f"<object>{more}<name>{escape(name)}</name><bndbox>{tags}</bndbox></object>"


def voc_file(body, size=(200, 100), filename=""):
    head = f"<filename>{filename}</filename><size><width>{size[0]}</width><height>{size[1]}</height></size>"
    return f"<annotation>{head}{body}</annotation>"


def voc(root, boxes):
    def item(box):
        return voc_object(
            box[1], corners(box), "".join(f"<confidence>{score}</confidence>" for score in box[6:])
        )

    files = {
        f"{name}.xml": voc_file("".join(map(item, own)), SIZES[name])
        for name, own in _by_image(boxes).items()
    }
    return folder(root, files)


def cvat(root, boxes):
    def item(box):
        place = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*corners(box))
        score = "".join(f'<attribute name="score">{each}</attribute>' for each in box[6:])
        return f"<box label={quoteattr(box[1])} {place}>{score}</box>"

    images = [
        '<image name="{}.jpg" width="{}" height="{}">{}</image>'.format(
            name, *SIZES[name], "".join(map(item, own))
        )
        for name, own in _by_image(boxes).items()
    ]
    return write(
        root / "annotations.xml", f"<annotations><version>1.1</version>{''.join(images)}</annotations>"
    )


def labelme(root, boxes):
    def document(name, own):
        shapes = [
            {"label": box[1], "points": [corners(box)[:2], corners(box)[2:]], "shape_type": "rectangle"}
            | _score(box)
            for box in own
        ]
        return {
            "shapes": shapes,
            "imagePath": f"{name}.jpg",
            "imageWidth": SIZES[name][0],
            "imageHeight": SIZES[name][1],
        }

    return folder(root, {f"{name}.json": document(name, own) for name, own in _by_image(boxes).items()})


def createml(root, boxes):
    def item(box):
        return {"label": box[1], "coordinates": _centre(box)} | _score(box, "confidence")

    records = [
        {"image": f"{name}.jpg", "annotations": list(map(item, own))}
        for name, own in _by_image(boxes).items()
    ]
    return write(root / "createml.json", records)


def _lines(path, records):
    return write(path, "".join(json.dumps(each) + "\n" for each in records))


def _centre(box):
    x, y, w, h = box[2:6]
    return {"x": x + w / 2, "y": y + h / 2, "width": w, "height": h}


def hugging_face(root, boxes):
    def objects(own):
        lists = {"bbox": [box[2:6] for box in own], "category": [box[1] for box in own]}
        return lists | ({"score": [box[6] for box in own]} if len(own[0]) > 6 else {})

    records = [
        {"file_name": f"{name}.jpg", "objects": objects(own)} for name, own in _by_image(boxes).items()
    ]
    return _lines(root / "metadata.jsonl", records)


def hugging_face_parquet(root, boxes):
    source, path = hugging_face(root, boxes), root / "data.parquet"
    picture = "{'bytes': 'JPEG'::BLOB, 'path': file_name} AS image"
    duckdb.read_json(str(source)).project(f"{picture}, objects").write_parquet(str(path))
    source.unlink()
    return path


def mmdetection(root, boxes):
    def record(own):
        labels, scores = [CLASSES.index(box[1]) for box in own], [box[6] for box in own]
        return {"labels": labels, "scores": scores, "bboxes": list(map(corners, own))}

    return folder(root, {f"{name}.json": record(own) for name, own in _by_image(boxes).items()})


def roboflow(root, boxes):
    def response(name, own):
        found = [
            _centre(box) | {"confidence": box[6], "class": box[1], "class_id": CLASSES.index(box[1])}
            for box in own
        ]
        return {
            "time": 0.04,
            "image": dict(zip(("width", "height"), SIZES[name], strict=True)),
            "predictions": found,
        }

    return folder(root, {f"{name}.json": response(name, own) for name, own in _by_image(boxes).items()})


def detectron2(root, boxes):
    def record(number, name, own):
        found = [{"bbox": corners(box), "bbox_mode": 0, "category_id": box[1]} | _score(box) for box in own]
        size = {"height": SIZES[name][1], "width": SIZES[name][0]}
        return {"file_name": f"{name}.jpg", "image_id": number, **size, "annotations": found}

    records = [record(number, *image) for number, image in enumerate(_by_image(boxes).items(), 1)]
    return write(root / "dicts.json", records)


def bdd100k(root, boxes):
    def label(box):
        place = dict(zip(("x1", "y1", "x2", "y2"), corners(box), strict=True))
        return {"category": box[1], "attributes": {"occluded": False}, "box2d": place} | _score(box)

    frames = [
        {"name": f"{name}.jpg", "labels": list(map(label, own))} for name, own in _by_image(boxes).items()
    ]
    return write(root / "det.json", frames)


def crowdhuman(root, boxes):
    def person(box):
        return {"tag": box[1], "hbox": [*box[2:4], 2, 2], "fbox": box[2:6], "extra": {"box_id": 0}} | _score(
            box
        )

    records = [{"ID": name, "gtboxes": list(map(person, own))} for name, own in _by_image(boxes).items()]
    return _lines(root / "annotation.odgt", records)


def megadetector(root, boxes):
    def detection(box):
        place = [each / side for each, side in zip(box[2:6], SIZES[box[0]] * 2, strict=True)]
        return {"category": str(CLASSES.index(box[1]) + 1), "conf": box[6], "bbox": place}

    images = [
        {"file": f"{name}.jpg", "detections": list(map(detection, own))}
        for name, own in _by_image(boxes).items()
    ]
    return write(root / "md.json", {"images": images, "detection_categories": dict(enumerate(CLASSES, 1))})


def via(root, boxes):
    def region(box):
        shape = dict(zip(("name", "x", "y", "width", "height"), ("rect", *box[2:6]), strict=True))
        return {"shape_attributes": shape, "region_attributes": {"animal": box[1]} | _score(box)}

    images = {
        f"{name}.jpg812": {"filename": f"{name}.jpg", "size": 812, "regions": list(map(region, own))}
        for name, own in _by_image(boxes).items()
    }
    return write(root / "via_export_json.json", images)


def studio_region(box, **more):
    (x, y, w, h), (across, down) = box[2:6], SIZES[box[0]]
    value = {"x": 100 * x / across, "y": 100 * y / down, "width": 100 * w / across, "height": 100 * h / down}
    value |= {"rectanglelabels": [box[1]]} | more
    return {"from_name": "label", "original_width": across, "original_height": down, "value": value} | _score(
        box
    )


def label_studio(root, boxes):
    key = "predictions" if len(boxes[0]) > 6 else "annotations"
    tasks = [
        {"data": {"image": f"/data/upload/3/{name}.jpg"}, key: [{"result": list(map(studio_region, own))}]}
        for name, own in _by_image(boxes).items()
    ]
    return write(root / "export.json", tasks)


def label_studio_min(root, boxes):
    def flat(region):
        return region.pop("value") | region

    records = [
        {
            "image": f"/data/local-files/?d={name}.jpg",
            "annotation_id": 1,
            "label": [flat(studio_region(box)) for box in own],
        }
        for name, own in _by_image(boxes).items()
    ]
    return write(root / "export.json", records)


def table(path, header, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([header.split(","), *lines] if header else lines)
    return path


def tensorflow_csv(root, boxes):
    header = "filename,width,height,class,xmin,ymin,xmax,ymax" + ",score" * (len(boxes[0]) > 6)
    return table(
        root / "boxes.csv",
        header,
        [(f"{box[0]}.jpg", *SIZES[box[0]], box[1], *corners(box), *box[6:]) for box in boxes],
    )


def open_images(root, boxes):
    def line(box):
        left, top, right, bottom = np.divide(corners(box), SIZES[box[0]] * 2)
        return box[0], box[1], *(box[6:] or [1]), left, right, top, bottom, 0

    score = "Score" if len(boxes[0]) > 6 else "Confidence"
    return table(
        root / "boxes.csv", f"ImageID,LabelName,{score},XMin,XMax,YMin,YMax,IsGroupOf", map(line, boxes)
    )


def retinanet(root, boxes):
    return table(
        root / "boxes.csv", "", [(f"{box[0]}.jpg", *corners(box), box[1], *box[6:]) for box in boxes]
    )


def parquet(root, boxes):
    source, path = tensorflow_csv(root, boxes), root / "boxes.parquet"
    duckdb.read_csv(str(source)).write_parquet(str(path))
    source.unlink()
    return path


_BOTH = [json_lines, text, yolo, kitti, voc, cvat, labelme, createml, label_studio, label_studio_min]
_BOTH += [hugging_face, hugging_face_parquet, detectron2, bdd100k, crowdhuman, via]
_TABLES = [tensorflow_csv, open_images, retinanet, parquet]
TRUTH_FORMS = [coco, yolo_yaml, darknet, *_BOTH, *_TABLES]
PREDICTION_FORMS = [
    coco_with_own_ids,
    json_per_image,
    ultralytics_summaries,
    darknet_json,
    roboflow,
    megadetector,
    voc_results,
    *_BOTH,
    *_TABLES,
]
