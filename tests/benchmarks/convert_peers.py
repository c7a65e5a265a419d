"""One conversion by globox or supervision: PEER SOURCE TARGET DATASET OUT.

DATASET is laid out as `reviewer export` does it. This runs in the peers' own Python.
"""

import sys
from importlib import import_module
from pathlib import Path

COCO, PICTURES = (
    "annotations/instances_train.json",
    {"coco": "train", "yolo": "images/train", "voc": "JPEGImages"},
)


def with_globox(module, source, target, data, out):
    boxes, pictures = module.AnnotationSet, data / PICTURES[source]
    names = (data.parent / "voc/classes.txt").read_text().splitlines()
    if source == "coco":
        labels = boxes.from_coco(data / COCO)
    elif source == "voc":
        labels = boxes.from_pascal_voc(data / "Annotations")
    else:
        labels = boxes.from_yolo_v5(data / "labels/train", image_folder=pictures)
        labels.map_labels({str(number): name for number, name in enumerate(names)})
    if target == "coco":
        labels.save_coco(out / "labels.json", auto_ids=True)
    elif target == "voc":
        labels.save_pascal_voc(out)
    else:
        labels.save_yolo_v5(out, label_to_id={name: number for number, name in enumerate(names)})


def with_supervision(module, source, target, data, out):
    dataset, pictures = module.DetectionDataset, str(data / PICTURES[source])
    if source == "coco":
        labels = dataset.from_coco(pictures, str(data / COCO))
    elif source == "voc":
        labels = dataset.from_pascal_voc(pictures, str(data / "Annotations"))
    else:
        labels = dataset.from_yolo(pictures, str(data / "labels/train"), str(data / "data.yaml"))
    if target == "coco":
        labels.as_coco(annotations_path=str(out / "labels.json"))
    elif target == "voc":
        labels.as_pascal_voc(annotations_directory_path=str(out))
    else:
        labels.as_yolo(annotations_directory_path=str(out), data_yaml_path=str(out / "data.yaml"))


if __name__ == "__main__":
    peer, source, target, data, out = sys.argv[1:]
    module = import_module(peer)
    Path(out).mkdir()
    {"globox": with_globox, "supervision": with_supervision}[peer](
        module, source, target, Path(data), Path(out)
    )
