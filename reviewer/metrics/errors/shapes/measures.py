"""What can be measured between a prediction and an object. None of it depends on the operating point."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from reviewer.core.arrays import Floats, Grouping, Ints, run_starts
from reviewer.core.cached import cached_property
from reviewer.core.dataset import Predictions
from reviewer.metrics.choices import MIN_IOU
from reviewer.metrics.engine.scope import Scope
from reviewer.metrics.errors.shapes.angles import angle_errors
from reviewer.metrics.errors.shapes.memo import PairMemo
from reviewer.metrics.geometries.base import Geometry
from reviewer.metrics.geometries.choice import geometry_for, shared_geometries
from reviewer.metrics.overlaps.search import find_overlaps

if TYPE_CHECKING:
    from reviewer.metrics.errors.shapes.poses import Poses


def measures_for(scope: Scope, sigmas: Sequence[float]) -> "ShapeMeasures | None":
    """Of the shape that is matched or, where boxes are, of the first that both sides have."""
    names = [name for name in (scope.geometry.name, *shared_geometries([scope.data])) if name != "box"]
    return ShapeMeasures(scope, names[0], sigmas) if names else None


class ShapeMeasures:
    """The measures take rows of predictions and of objects. Those of a faulty shape raise `InputError`."""

    def __init__(self, scope: Scope, name: str, sigmas: Sequence[float]) -> None:
        self._scope, self._sigmas, data = scope, sigmas, scope.data
        self.name, self.is_matched = name, name == scope.geometry.name
        self._boxes = geometry_for(data, "box", scope.protocol)
        self.box_iou = PairMemo(partial(self._iou, self._boxes))
        self.shape_iou = PairMemo(self._shape_iou)
        self.angle_error = PairMemo(partial(angle_errors, data))
        self.nearest_box = self._nearest(self._boxes, data.predictions.take)

    @cached_property
    def geometry(self) -> Geometry:
        scope = self._scope
        return (
            scope.geometry
            if self.is_matched
            else geometry_for(scope.data, self.name, scope.protocol, self._sigmas)
        )

    @cached_property
    def poses(self) -> "Poses":
        from reviewer.metrics.errors.shapes.poses import Poses
        from reviewer.metrics.geometries.keypoints import Keypoints

        assert isinstance(self.geometry, Keypoints)
        return Poses(self.geometry)

    @cached_property
    def nearest_mirrored(self) -> Callable[[Ints], Ints]:
        return self._nearest(self.geometry, self.poses.mirrored)

    def _iou(self, geometry: Geometry, pred: Ints, obj: Ints) -> Floats:
        data = geometry.data
        return geometry.pair_iou(data.predictions, pred, data.objects, obj, data.objects.crowd)

    def _shape_iou(self, pred: Ints, obj: Ints) -> Floats:
        """NaN where the object has nothing to match, such as a person without labelled keypoints."""
        lacking = np.broadcast_to(self.geometry.ignored_objects, len(self._scope.data.objects))[obj]
        return np.where(lacking, np.nan, self._iou(self.geometry, pred, obj))

    def _nearest(self, geometry: Geometry, table_of: Callable[[Ints], Predictions]) -> Callable[[Ints], Ints]:
        """For rows of predictions, the object of its class that each overlaps most, or -1."""
        data, ignored = self._scope.data, self._scope.ignored

        def search(pred: Ints, _: Ints) -> Floats:
            nearest = np.full(len(pred), -1.0)
            if len(pred):
                found = table_of(pred)
                by_image = Grouping(found.image, len(data.images)), data.objects_by_image
                among = None, ~ignored & (by_image[0].counts > 0)[data.objects.image]
                pairs = find_overlaps(found, data.objects, geometry, MIN_IOU, among=among, by_image=by_image)
                pairs = pairs.closest_first()
                best = pairs[run_starts(pairs.pred)]
                nearest[best.pred] = best.obj
            return nearest

        memo = PairMemo(search)
        return lambda pred: memo(pred, np.zeros_like(pred)).astype(np.intp)
