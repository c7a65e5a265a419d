"""A dataset as columns: images, classes, objects (ground truth) and predictions.

Boxes are left, top, width, height in float64, with the origin at the picture's top left. They stay as
the files gave them, because a trip through corners can move an IoU across a threshold.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np

from reviewer.core.arrays import Bools, Floats, Grouping, Ints
from reviewer.core.cached import cached_property
from reviewer.core.notes import Note
from reviewer.core.provenance import Provenance
from reviewer.core.source import LoadInfo, Source

if TYPE_CHECKING:  # plain boxes never load these
    from reviewer.core.shapes.skeleton import Skeleton
    from reviewer.core.shapes.table import Shapes

# Labels alone, and predictions on unlabelled pictures, have no outcomes and no figures.
Mode = Literal["scored", "labels", "unlabelled"]


@dataclass(frozen=True, eq=False)
class Images:
    """The evaluated images. Their order breaks ties between equal scores."""

    names: Sequence[str]  # unique, with `/` between folders
    paths: Sequence[Path | None]  # None where no picture was found
    sizes: Floats  # (n, 2) width and height of the frame the boxes are in; NaN where unknown
    relative: Bools  # True where the size is unknown and the boxes are still fractions of it

    def __len__(self) -> int:
        return len(self.names)


@dataclass(frozen=True, eq=False)
class Boxes:
    """Boxes in file order. Every number is finite, and no width or height is negative."""

    image: Ints  # index into `Dataset.images`
    label: Ints  # index into `Dataset.classes`
    xywh: Floats  # (n, 4), C-contiguous. Where the file states none, it is the box around the shape
    shapes: "Shapes | None" = field(default=None, kw_only=True)  # None where all are plain boxes
    provenance: Provenance | None = field(default=None, kw_only=True)  # None where no box is from a file

    def __len__(self) -> int:
        return len(self.image)

    def _columns(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if isinstance(value, np.ndarray)}

    def take(self, rows: Ints | Bools | slice) -> Self:
        """Some of the rows, with every column."""
        taken = {name: column[rows] for name, column in self._columns().items()}
        provenance, shapes = self.provenance and self.provenance.take(rows), self.shapes
        return replace(self, provenance=provenance, shapes=shapes and shapes.take(rows), **taken)

    def concat(self, other: Self) -> Self:
        """These rows, then the other's. Where only one table has a column, the other's rows hold zeros."""
        columns = {
            name: [
                table._columns().get(name, np.zeros((len(table), *like.shape[1:]), like.dtype))
                for table in (self, other)
            ]
            for name, like in (other._columns() | self._columns()).items()
        }
        joined: dict[str, Any] = {name: np.concatenate(parts) for name, parts in columns.items()}
        if self.provenance or other.provenance:
            mine, theirs = (
                each.provenance or Provenance.in_order(None, "", len(each)) for each in (self, other)
            )
            joined["provenance"] = mine.concat(theirs)
        if self.shapes or other.shapes:
            from reviewer.core.shapes.table import concat_shapes

            joined["shapes"] = concat_shapes(self.shapes, len(self), other.shapes, len(other))
        return replace(self, **joined)

    def where(self, row: int) -> tuple[Path | None, str]:
        """A row's file and its place there, as `InputError` takes them."""
        return self.provenance.where(row) if self.provenance else (None, f"row {row}")


@dataclass(frozen=True, eq=False)
class Objects(Boxes):
    area: Floats  # for COCO's size ranges: the file's own figure, else width x height
    crowd: Bools  # a region of many objects, which absorbs predictions and is never missed
    difficult: Bools  # ignored; all False when the user asked to count difficult objects
    area_stated: Bools | None = None  # `area` is the file's own; None where it never is
    keypoints_ignored: Bools | None = None  # COCO's `num_keypoints` is 0, whatever the points are


@dataclass(frozen=True, eq=False)
class Predictions(Boxes):
    score: Floats
    scored: bool = True  # False when the files hold no scores: all are then 1, and AP is withheld
    own_boxes: bool = True  # False when the files state only shapes
    area: Floats | None = None  # for COCO's size ranges, where it is not width x height


@dataclass(frozen=True, eq=False)
class Federated:
    """LVIS's record of which classes were looked for. The arrays are (n, 2), of image and label."""

    negative: Ints  # checked, and absent
    not_exhaustive: Ints  # present, but not every object has a box
    frequency: Mapping[str, str]  # by class name: r, c or f, for rare, common or frequent


@dataclass(frozen=True, eq=False)
class Dataset:
    """Ground truth and one model's predictions, paired by image and class."""

    images: Images
    classes: Sequence[str]  # unique names
    objects: Objects
    predictions: Predictions
    notes: Sequence[Note] = ()
    source: Source | None = None
    load_info: LoadInfo = field(default_factory=LoadInfo)
    federated: Federated | None = None
    whole: "Dataset | None" = None  # all of the truth, where only the predicted images are evaluated
    # The keypoints of each class that the truth describes, by its name. The name "" stands for any other.
    skeletons: Mapping[str, "Skeleton"] = field(default_factory=dict)

    @cached_property
    def objects_by_image(self) -> Grouping:
        return Grouping(self.objects.image, len(self.images))

    @cached_property
    def predictions_by_image(self) -> Grouping:
        return Grouping(self.predictions.image, len(self.images))

    def skeleton(self, label: int, count: int) -> "Skeleton":
        """Of a class, for an object or a prediction that has so many keypoints."""
        from reviewer.core.shapes.skeleton import Skeleton

        stated = self.skeletons.get(self.classes[label]) or self.skeletons.get("") or Skeleton()
        return stated.completed(count)

    @property
    def mode(self) -> Mode:
        if self.load_info.unlabelled:
            return "unlabelled"
        return "labels" if self.source and self.source.pred is None else "scored"

    @property
    def truth_classes(self) -> Sequence[str]:
        """Without those that only the predictions use."""
        return self.classes if self.load_info.truth_classes is None else self.load_info.truth_classes

    @property
    def truth_images(self) -> Sequence[str]:
        """The names, without those that only the predictions have."""
        return self.images.names if self.load_info.truth_images is None else self.load_info.truth_images

    def __repr__(self) -> str:
        return (
            f"Dataset(images={len(self.images)}, classes={len(self.classes)}, "
            f"objects={len(self.objects)}, predictions={len(self.predictions)})"
        )
