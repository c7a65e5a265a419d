"""A VOC export corrects the shapes that tools have added to its source."""

import numpy as np
import pytest

import reviewer
from reviewer.core.shapes.shape import Shape
from tests.formats.scene import write
from tests.review.shaped import (
    TRIANGLE,
    WEDGE,
    assert_same_corners,
    drawn,
    exported,
    polygons,
    reshaped,
    turned,
)

BNDBOX = "<bndbox><xmin>20</xmin><ymin>40</ymin><xmax>80</xmax><ymax>60</ymax></bndbox>"
ROBNDBOX = "<robndbox><cx>50</cx><cy>50</cy><w>60</w><h>20</h><angle>1</angle></robndbox>"
IN_VOC = {
    "roLabelImg": f"<type>robndbox</type>{ROBNDBOX}",
    "both": BNDBOX + ROBNDBOX,
    "CVAT": f"{BNDBOX}<attributes><attribute><name>rotation</name><value>60</value></attribute></attributes>",
    "Roboflow": BNDBOX
    + "<polygon><x1>20</x1><y1>40</y1><x2>80</x2><y2>40</y2><x3>50</x3><y3>60</y3></polygon>",
}


@pytest.mark.parametrize("tool", IN_VOC)
def test_voc_shapes_follow_their_corrections(tmp_path, tool):
    path = write(
        tmp_path / "in/a.xml", f"<annotation><object><name>cat</name>{IN_VOC[tool]}</object></annotation>"
    )
    data = reviewer.load(path)
    shapes = [Shape(turned(60, 50, 50, 10, 30)), Shape(turned(150, 50, 40, 20, -30))]
    if tool == "Roboflow":
        shapes = [polygons([*TRIANGLE, 5, 30, 2, 20]), polygons(WEDGE)]
    assert exported(tmp_path, data, [reshaped(data, 0, shapes[0]), drawn(shapes[1], image="a")]) == ""
    text = (tmp_path / "out/Annotations/a.xml").read_text()
    for tag in ("<bndbox>", "<robndbox>", "<type>robndbox", "<polygon>", "rotation"):
        assert text.count(tag) == 2 * (tag in IN_VOC[tool])
    again = reviewer.load(tmp_path / "out").objects
    assert again.xywh == pytest.approx(np.array([each.extent() for each in shapes]), abs=1e-5)
    for written, shape in zip(again.shapes.each(np.arange(2)), shapes, strict=True):
        assert written.polygons == shape.polygons
        if shape.corners:
            assert_same_corners(written.corners, shape.corners)
