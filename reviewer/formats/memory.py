"""A `Dataset` from arrays in memory, as a training loop holds them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike, fspath
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from reviewer.core.arrays import Floats, Ints, offsets
from reviewer.core.dataset import Dataset, Images, Objects, Predictions
from reviewer.core.notes import InputError
from reviewer.core.provenance import Provenance, RecordList
from reviewer.core.source import LoadInfo
from reviewer.formats.checks.boxes import check_numbers, dataset_notes
from reviewer.formats.image_names import tidy
from reviewer.formats.io.files import exists
from reviewer.formats.labels import Category, Columns, Labels
from reviewer.formats.pairing.frames import as_xywh
from reviewer.formats.spec import TOPICS, Spec

if TYPE_CHECKING:
    from reviewer.formats.readers.coco.shape_records import Shaped

Record = Mapping[str, Any]
_SHAPE_KEYS = ("masks", "corners", "keypoints")


def from_arrays(
    targets: Iterable[Record],
    predictions: Iterable[Record] | None = None,
    *,
    class_names: Sequence[str] | Mapping[int, str] | None = None,
    images: Sequence[str | PathLike[str]] | None = None,
    box_format: str = "xyxy",
) -> Dataset:
    """A dataset from one mapping per image on each side, in the same order, as torchvision holds them.

    Both sides have "boxes", (n, 4) in pixels, and "labels", n numbers or names. Predictions add "scores";
    targets may add "iscrowd", "area" and "difficult". Values are lists, arrays or tensors.

    Either side may add shapes, and may then leave out "boxes". "masks" is (n, height, width) or
    (n, 1, height, width) of booleans or probabilities, or has an RLE or polygons for each object.
    "corners" is (n, 4, 2), for rotated boxes. "keypoints" is (n, k, 3) or (n, k, 2).

    `class_names` gives each label's name, by position or by key. `images` gives each image a name, or
    the path of its picture. `box_format` is "xyxy", "xywh", "cxcywh" or "yxyx". Raises `InputError`.
    """
    if box_format not in TOPICS["layout"]:
        template = "box_format must be one of {layouts}, not {given!r}"
        raise InputError("unknown-layout", template, layouts=list(TOPICS["layout"]), given=box_format)
    truth = _Side("targets", targets)
    count = len(truth.records)
    pred = _Side("predictions", [{}] * count if predictions is None else predictions)
    files = [] if images is None else [fspath(each) for each in images]
    names = list(map(str, range(count)) if images is None else map(tidy, files))
    for what, length in (("predictions", len(pred.records)), ("images", len(names))):
        if length != count:
            template = (
                "targets has {count:# entry|# entries} but {what} has {found:,}: each needs one per image"
            )
            raise InputError("unequal-lengths", template, count=count, what=what, found=length)
    if len(set(names)) < count:
        raise InputError("repeated-image", "images must all have different names")

    scored = any("scores" in record for record in pred.records) or not len(pred.image)
    if not scored and any("scores" in record for record in truth.records):
        raise InputError(
            "swapped-sides", 'targets has "scores" and predictions has none: the targets come first'
        )
    score = pred.column("scores", None if scored else 1)
    (true, _), (found, mask_areas) = (
        truth.columns(box_format, None, names),
        pred.columns(box_format, score, names),
    )

    classes, (truth_label, pred_label) = _classes(class_names, truth, pred)
    area = truth.column("area", np.nan)
    paths = [Path(each) if exists(Path(each)) else None for each in files] or [None] * count
    objects = Objects(
        truth.image,
        truth_label,
        true.numbers,
        np.where(area >= 0, area, true.numbers[:, 2] * true.numbers[:, 3]),
        truth.column("iscrowd", 0) > 0,
        truth.column("difficult", 0) > 0,
        area_stated=area >= 0 if true.shapes else None,
        shapes=true.shapes,
        provenance=truth.provenance() if true.shapes else None,
    )
    predicted = Predictions(
        pred.image,
        pred_label,
        found.numbers,
        score,
        scored,
        found.own_boxes,
        mask_areas,
        shapes=found.shapes,
        provenance=pred.provenance() if found.shapes else None,
    )
    data = Dataset(
        Images(names, paths, np.full((count, 2), np.nan), np.zeros(count, bool)), classes, objects, predicted
    )
    if true.shapes or found.shapes:
        from reviewer.formats.checks.shapes import tidied

        data = tidied(data)
    own = classes if class_names is not None else [classes[each] for each in np.unique(truth_label)]
    load_info = LoadInfo("Arrays", "Arrays", truth_classes=tuple(own))
    return replace(
        data, notes=(*true.notes, *found.notes, *data.notes, *dataset_notes(data)), load_info=load_info
    )


class _Side:
    def __init__(self, name: str, records: Iterable[Record]) -> None:
        self.name, self.records, self.truth = name, list(records), name == "targets"
        self._shapes: dict[int, list[Shaped]] = {}  # of each image that has any
        boxes = [self._boxes(index) for index in range(len(self.records))]
        self.counts = [len(each) for each in boxes]
        self.boxes: Floats = np.concatenate([np.zeros((0, 4)), *boxes])
        self.image: Ints = np.repeat(np.arange(len(boxes)), self.counts)

    def _boxes(self, index: int) -> Floats:
        """Also reads the image's shapes. Where it has only those, the boxes are zeros for now."""
        record = self.records[index]
        shaped = isinstance(record, Mapping) and any(key in record for key in _SHAPE_KEYS)
        if not isinstance(record, Mapping) or (record and "boxes" not in record and not shaped):
            template = (
                'each image needs a mapping with "labels", and "boxes", "masks", "corners" or "keypoints"'
            )
            raise self._error(index, template)
        if shaped:
            from reviewer.formats.memory_shapes import shapes_of

            self._shapes[index] = shapes_of(record, self.truth, partial(self._error, index))
        count = len(self._shapes.get(index, ()))
        values = self._array(index, "boxes", float) if "boxes" in record else np.zeros((count, 4))
        if values.size and (values.ndim > 2 or values.shape[-1:] != (4,)):
            raise self._error(index, '"boxes" must have the shape (n, 4), not {shape!s}', shape=values.shape)
        if shaped and count != values.size // 4:
            template = "there {count:is # box|are # boxes} but {found:# shape|# shapes}"
            raise self._error(index, template, count=values.size // 4, found=count)
        return values.reshape(-1, 4)

    def columns(self, layout: str, score: Floats | None, images: list[str]) -> tuple[Columns, Floats | None]:
        """The boxes as left, top, width and height, with their shapes; and the areas of masks without one."""
        self._check(Columns(self.boxes, score), images)
        xywh = as_xywh(self.boxes, layout)
        if not any(self._shapes.values()):
            return Columns(xywh), None
        from reviewer.formats.memory_shapes import shaped_columns

        xywh[np.repeat(["boxes" not in record for record in self.records], self.counts)] = np.nan
        rows: list[Shaped | None] = [
            row for index, count in enumerate(self.counts) for row in self._shapes.get(index, [None] * count)
        ]
        columns, areas = shaped_columns(xywh, rows, self.provenance(), self.truth)
        self._check(columns, images)
        return columns, areas

    def _check(self, columns: Columns, images: list[str]) -> None:
        path, spec = Path(self.name), Spec(self.truth)
        check_numbers(Labels(path, spec, images, [], self.image, self.image, [columns], self.provenance()))

    def provenance(self) -> Provenance:
        place, starts = self.name + "[{parent}], box {position}", offsets(np.array(self.counts, np.intp))
        lists = [RecordList(None, place, image) for image in range(len(self.counts))]
        return Provenance(lists, np.arange(len(self.image)) - starts[self.image], self.image)

    def _error(self, index: int, template: str, **values: Any) -> InputError:
        return InputError("bad-array", template, place=f"{self.name}[{index}]", **values)

    def _array(self, index: int, key: str, kind: type | None) -> NDArray[Any]:
        value = self.records[index][key]
        if hasattr(value, "detach"):  # a tensor, which may be on a GPU or of a type that NumPy lacks
            value = value.detach().cpu().tolist()
        try:
            return np.asarray(value, kind)
        except (TypeError, ValueError) as error:
            raise self._error(index, '"{key}" is not an array of numbers', key=key) from error

    def parts(self, key: str, default: float | None, kind: type | None) -> list[NDArray[Any]]:
        """A value for each box, for each image that has boxes. Without a `default` the key is required."""
        parts = []
        for index, count in enumerate(self.counts):
            if key in self.records[index]:
                values = self._array(index, key, kind).ravel()
            else:
                values = np.zeros(0) if default is None else np.full(count, default, float)
            if len(values) != count:
                template = 'there {count:is # box|are # boxes} but {found:,} "{key}"'
                raise self._error(index, template, count=count, found=len(values), key=key)
            if count:
                parts.append(values)
        return parts

    def column(self, key: str, default: float | None) -> Floats:
        return np.concatenate([np.zeros(0), *self.parts(key, default, float)])


def _classes(given: Sequence[str] | Mapping[int, str] | None, *sides: _Side) -> tuple[list[str], list[Ints]]:
    """The names of the classes, and each side's labels as indices into them."""
    table = (
        dict(sorted(given.items()))
        if isinstance(given, Mapping)
        else dict(enumerate(() if given is None else given))
    )
    parts = [
        part.astype(str) if part.dtype == object else part
        for side in sides
        for part in side.parts("labels", None, None)
    ]
    values, codes = np.unique(np.concatenate(parts or [np.zeros(0, int)]), return_inverse=True)
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        raise InputError("bad-array", '"labels" must be whole numbers or names')
    found = [Category.of(value) for value in values.tolist()]
    unnamed = [each.text for each in found if each.number is not None and each.number not in table]
    if table and unnamed:
        raise InputError(
            "unnamed-label",
            "class_names has no name for label {label}",
            remedy="If labels count from 1, as in torchvision, put a name for the background first or give a "
            "mapping from label to name",
            label=unnamed[0],
        )
    names = [each.text if each.number is None else str(table.get(each.number, each.number)) for each in found]
    classes = list(dict.fromkeys([*map(str, table.values()), *names]))
    index = {name: place for place, name in enumerate(classes)}
    labels = np.array([index[name] for name in names], np.intp)[codes]
    return classes, np.split(labels, [len(sides[0].image)])
