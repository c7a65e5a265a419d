"""Whole projects as they lie on disk. Each image has two cats, at places that its name decides."""

import random

from tests.formats.scene import folder, picture, write
from tests.formats.writers import table, voc_file, voc_object

SIZE = 400


def named(prefix, count):
    return [f"{prefix}{number}" for number in range(count)]


def cats(name):
    """Left, top, width, height."""
    draw = random.Random(name).randrange
    if name.startswith("portrait"):  # large and in the middle, so any two pictures overlap well
        return [[draw(40, 90), draw(40, 90), draw(220, 300), draw(220, 300)]]
    return [[draw(0, 360), top + draw(0, 160), 40, 40] for top in (0, 200)]


def _yolo_rows(name, score=""):
    return "".join(f"0 {(x + 20) / SIZE} {(y + 20) / SIZE} 0.1 0.1{score}\n" for x, y, _, _ in cats(name))


def yolo_split(root, names, split="", pictures=None):
    folder(root / "labels" / split, {f"{name}.txt": _yolo_rows(name) for name in names})
    for name in names if pictures is None else pictures:
        picture(root / "images" / split / f"{name}.jpg", (SIZE, SIZE))
    return root


def data_yaml(root, splits):
    for split, names in splits.items():
        yolo_split(root, names, split)
    return write(
        root / "data.yaml", "".join(f"{each}: images/{each}\n" for each in splits) + "names: [cat]\n"
    )


def picture_lists(root, splits):
    yolo_split(root, {name for names in splits.values() for name in names})
    lists = {f"{split}.txt": "".join(f"./images/{n}.jpg\n" for n in names) for split, names in splits.items()}
    return folder(root, lists | {"classes.txt": "cat\n"})


def obj_data(root, splits):
    picture_lists(root, splits)
    return write(
        root / "obj.data", "".join(f"{each} = {each}.txt\n" for each in splits) + "names = classes.txt"
    )


def yolo_folders(root, splits):
    for split, names in splits.items():
        write(yolo_split(root / split, names) / "classes.txt", "cat\n")
    return root


def coco(path, names):
    """The ids start at 0, whatever the split."""
    images = [{"id": i, "file_name": f"{n}.jpg", "width": SIZE, "height": SIZE} for i, n in enumerate(names)]
    boxes = [{"image_id": i, "category_id": 1, "bbox": box} for i, n in enumerate(names) for box in cats(n)]
    annotations = [each | {"id": key} for key, each in enumerate(boxes, 1)]
    return write(
        path, {"images": images, "annotations": annotations, "categories": [{"id": 1, "name": "cat"}]}
    )


def coco_files(root, splits):
    for split, names in splits.items():
        coco(root / f"annotations/instances_{split}.json", names)
    return root


def coco_folders(root, splits):
    for split, names in splits.items():
        coco(root / split / "_annotations.coco.json", names)
    return root


def voc(root, splits, lists="ImageSets/Main", line="{}"):
    for split, names in splits.items():
        write(root / lists / f"{split}.txt", "".join(line.format(name) + "\n" for name in names))
        for name in names:
            body = "".join(voc_object("cat", (x, y, x + w, y + h)) for x, y, w, h in cats(name))
            write(root / f"Annotations/{name}.xml", voc_file(body, (SIZE, SIZE)))
    return root


def cvat(root, splits):
    def image(name, split):
        boxes = (
            f'<box label="cat" xtl="{x}" ytl="{y}" xbr="{x + w}" ybr="{y + h}"/>' for x, y, w, h in cats(name)
        )
        return f'<image name="{name}.jpg" subset="{split}" width="400" height="400">{"".join(boxes)}</image>'

    images = "".join(image(name, split) for split, names in splits.items() for name in names)
    return write(root / "annotations.xml", f"<annotations>{images}</annotations>")


def model_table(path, names, score=0.9, written="{}.jpg"):
    """A model that finds every cat."""
    rows = [(written.format(n), "cat", score, x, y, x + w, y + h) for n in names for x, y, w, h in cats(n)]
    return table(path, "image,class,score,xmin,ymin,xmax,ymax", rows)


def model_labels(path, names):
    return folder(path, {f"{name.replace('/', '_')}.txt": _yolo_rows(name, " 0.9") for name in names})


def model_results(path, names):
    """By the ids that `coco` gives these names."""
    records = [{"image_id": i, "category_id": 1, "bbox": box} for i, n in enumerate(names) for box in cats(n)]
    return write(path, [each | {"score": 0.9} for each in records])


def counts(evaluation):
    point = evaluation.at(iou=0.5, conf=0.25)
    return point.tp, point.fp, point.fn
