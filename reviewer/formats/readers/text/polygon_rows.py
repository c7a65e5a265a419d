"""YOLO's segment and OBB rows: a class, the points of an outline, and perhaps a score."""

import numpy as np

from reviewer.core.shapes.masks import Masks, MaskTable
from reviewer.core.shapes.ragged import Ragged
from reviewer.core.shapes.table import Shapes
from reviewer.formats.labels import Columns
from reviewer.formats.readers.shared.text_rows import Rows


def polygon_columns(rows: Rows) -> Columns:
    """Rotated boxes if every row has four points. Else polygons, with any YOLO boxes among them."""
    odd = rows.width % 2 == 1
    scored = bool(2 * odd.sum() + odd[0] > len(odd))  # as most rows, or else as the first
    rows.refuse(
        odd != scored,
        "row-length",
        "this row has {width} numbers after the class, which does not fit the other rows",
    )
    counts = rows.width // 2
    points, outlined = Ragged.of(rows.without_last(odd).values.reshape(-1, 2), counts), counts > 2
    low, high = (points.reduce(fold, points.values) for fold in (np.minimum, np.maximum))
    rows.refuse(
        outlined & (high > 1.5).any(axis=1),
        "polygon-in-pixels",
        "a row with {width} numbers is a polygon, whose points must be fractions of the picture",
    )
    if (counts == 4).all():
        shapes = Shapes(corners=points.values.reshape(-1, 4, 2))
    else:
        if not outlined.all():
            points = Ragged.of(points.values[np.repeat(outlined, counts)], counts[outlined])
        shapes = Shapes(masks=Masks.of(MaskTable.of_polygons(points, outlined.astype(np.intp))))
    return Columns(
        np.where(outlined[:, None], np.hstack([(low + high) / 2, high - low]), rows.first(4)),
        rows.last() if scored else None,
        "cxcywh",
        words=("polygons", "score-last" if scored else "no-score"),
        shapes=shapes,
        own_boxes=bool(2 * outlined.sum() < len(rows)),
    )
