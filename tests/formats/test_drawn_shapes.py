"""The shapes of annotation tools, on a picture of 200 by 100. Angles are 30 degrees, clockwise on screen."""

import base64
import io
import math
from xml.sax.saxutils import escape

import numpy as np
import pytest
import shapely
from PIL import Image

from tests.formats.scene import load, near, note, refusal, shapes, write
from tests.formats.writers import voc_file

COS, SIN = math.sqrt(3) / 2, 0.5
# A box of 40 by 20, turned about its centre at 100, 50. Its first corner was the top left.
TURNED = [
    (100 + x * COS - y * SIN, 50 + x * SIN + y * COS) for x, y in [(-20, -10), (20, -10), (20, 10), (-20, 10)]
]
TRIANGLE = [[10, 10], [50, 20], [20, 60]]
PATCH = np.array([[1, 1, 1, 0], [1, 0, 1, 0], [1, 1, 1, 1]], bool)  # at 30, 40
PIXELS = {(30 + x, 40 + y) for y, x in np.argwhere(PATCH).tolist()}


def pixels(shape):
    """Those whose centres are inside an odd number of the outlines."""
    x, y = np.mgrid[:200, :100]
    inside = sum(
        shapely.contains_xy(shapely.Polygon(each), x + 0.5, y + 0.4) * 1 for each in shape.outlines()
    )
    return set(map(tuple, np.argwhere(inside % 2).tolist()))


def assert_is_the_ellipse(data):
    """With radii of 20 and 10, turned like the box."""
    x, y = (np.array(shapes(data.objects)[0].polygons[0]) - (100, 50)).T
    assert np.hypot((x * COS + y * SIN) / 20, (y * COS - x * SIN) / 10) == near([1] * len(x))
    assert shapely.Polygon(zip(x, y, strict=True)).area == pytest.approx(200 * math.pi, rel=0.002)
    across, down = math.sqrt(325), math.sqrt(175)
    assert data.objects.xywh == near([[100 - across, 50 - down, 2 * across, 2 * down]])


def cvat(root, body, meta="", video=False):
    size = "<original_size><width>200</width><height>100</height></original_size>"
    image = f'<image name="a.jpg" width="200" height="100">{body}</image>'
    meta = f"<meta><task><labels>{meta}</labels>{size}</task></meta>"
    return write(root / "t.xml", f"<annotations>{meta}{body if video else image}</annotations>")


@pytest.mark.parametrize("video", [False, True])
def test_cvat_turns_about_the_centre(tmp_path, video):
    def one(tag, fields):
        shape = f'<{tag} label="a" frame="0" {fields} rotation="30.00"/>'
        return load(cvat(tmp_path, f'<track label="a">{shape}</track>' if video else shape, video=video))

    assert one("box", 'xtl="80" ytl="40" xbr="120" ybr="60"').objects.shapes.corners == near([TURNED])
    assert_is_the_ellipse(one("ellipse", 'cx="100" cy="50" rx="20" ry="10"'))


def cvat_mask(rle="0, 3, 1, 1, 1, 1, 1, 4", width=4, height=3):
    return f'<mask label="a" rle="{rle}" left="30" top="40" width="{width}" height="{height}"/>'


def test_cvat_polygons_and_masks(tmp_path):
    body = f'<polygon label="a" points="10,10;50,20;20,60"/>{cvat_mask()}'
    triangle, mask = shapes(load(cvat(tmp_path, body)).objects)
    assert (np.array(triangle.polygons), pixels(mask)) == (near([TRIANGLE]), PIXELS)
    sizeless = write(tmp_path / "u.xml", f'<annotations><image name="a">{cvat_mask()}</image></annotations>')
    assert pixels(shapes(load(sizeless).objects)[0]) == PIXELS


@pytest.mark.parametrize(
    ("shape", "cause"),
    [
        (cvat_mask("0, 3, 1"), "broken"),
        (cvat_mask("0, 13, -1"), "broken"),
        (cvat_mask("0, 10000000000", 100_000, 100_000), "too large"),
        ('<polygon label="a" points="10,10;50,nan;20,60"/>', "not a finite number"),
        ('<polygon label="a" points=""/>', "no points"),
        ('<box label="a" xtl="1" ytl="1" xbr="5" ybr="5" rotation="inf"/>', "not a finite number"),
    ],
)
def test_cvat_names_a_faulty_shape(tmp_path, shape, cause):
    error = refusal(cvat(tmp_path, cvat_mask() + shape))
    assert error.place == "image a.jpg, shape 2"
    assert cause in error.message


SVG = """<line data-type="edge" data-node-from="7" data-node-to="9"></line>
<circle data-node-id="9" data-label-name="head"></circle>
<circle data-node-id="7" data-label-name="tail"></circle>"""
FISH = f"<label><name>fish</name><svg>{escape(SVG)}</svg></label>" + "".join(
    f"<label><name>{name}</name><parent>fish</parent></label>" for name in ("head", "fin", "tail")
)
POINTS = """<points label="tail" outside="0" occluded="1" points="60,30"/>
<points label="fin" outside="1" occluded="0" points="5,5"/>
<points label="head" outside="0" points="20,10"/>"""


@pytest.mark.parametrize("video", [False, True])
def test_cvat_skeletons(tmp_path, video):
    body = f'<skeleton label="fish" frame="0">{POINTS}</skeleton>'
    gone = body.replace('outside="0"', 'outside="1"')
    data = load(cvat(tmp_path, f'<track label="fish">{body}{gone}</track>' if video else body, FISH, video))
    assert (data.classes, data.objects.xywh.tolist()) == (["fish"], [[20, 10, 40, 20]])
    assert data.objects.shapes.keypoints.tolist() == [[[20, 10, 2], [0, 0, 0], [60, 30, 1]]]
    assert (data.skeleton(0, 3).names, data.skeleton(0, 3).bones) == (("head", "fin", "tail"), ((2, 0),))


def test_a_cvat_skeleton_joins_the_box_of_its_group(tmp_path):
    box = '<box label="cod" xtl="1" ytl="2" xbr="70" ybr="40" group_id="3"/>'
    data = load(cvat(tmp_path, f'<skeleton label="fish" group_id="3">{POINTS}</skeleton>{box}', FISH))
    assert (data.objects.xywh.tolist(), data.objects.shapes.keypoints[0, 2, 0]) == ([[1, 2, 69, 38]], 60)
    assert data.skeleton(data.classes.index("cod"), 3).names == ("head", "fin", "tail")


def studio(root, *results):
    regions = [{"original_width": 200, "original_height": 100} | each for each in results]
    return write(root / "t.json", [{"data": {"image": "a.jpg"}, "annotations": [{"result": regions}]}])


def brush(width=200):
    """Label Studio's encoding of the patch: runs of equal channels, and then 8 channels one by one."""
    alpha = np.zeros((100, width), int)
    alpha[40:43, 30:34] = PATCH * 200
    channels = np.repeat(alpha.ravel(), 4)
    bits = f"{len(channels):032b}{7:05b}{2:04b}{3:04b}{7:04b}{15:04b}"
    for run in np.split(channels[:-8], np.flatnonzero(np.diff(channels)) + 1):
        bits += f"111{len(run) - 1:016b}{run[0]:08b}"
    bits += f"000{7:03b}" + "0" * 64
    return {"value": {"rle": np.packbits([*map(int, bits)]).tolist(), "brushlabels": ["a"]}}


def test_label_studio_shapes(tmp_path):
    x, y = TURNED[0]
    box = {"x": x / 2, "y": y, "width": 20, "height": 20, "rotation": 30, "rectanglelabels": ["a"]}
    polygon = {"points": [[x / 2, y] for x, y in TRIANGLE], "polygonlabels": ["a"]}
    turned, triangle, mask = shapes(
        load(studio(tmp_path, {"value": box}, {"value": polygon}, brush())).objects
    )
    assert (np.array(turned.corners), np.array(triangle.polygons)) == (near(TURNED), near([TRIANGLE]))
    assert pixels(mask) == PIXELS
    ellipse = {"x": 50, "y": 50, "radiusX": 10, "radiusY": 10, "rotation": 30, "ellipselabels": ["a"]}
    assert_is_the_ellipse(load(studio(tmp_path, {"value": ellipse})))


@pytest.mark.parametrize("region", [brush(201), {"value": {"rle": brush()["value"]["rle"][:20]}}])
def test_a_brush_that_does_not_fit_its_picture(tmp_path, region):
    error = refusal(studio(tmp_path, region))
    assert (error.code, error.place) == ("bad-mask", "task 1, region 1")


def test_label_studio_keypoints_belong_to_their_parent(tmp_path):
    def point(name, x, parent):
        return {"parentID": parent, "value": {"x": x, "y": 20, "width": 0.3, "keypointlabels": [name]}}

    box = {"value": {"x": 0, "y": 0, "width": 50, "height": 50, "rectanglelabels": ["fish"]}}
    points = point("tail", 5, "p"), point("head", 10, "q"), point("tail", 15, "q"), point("head", 1, None)
    data = load(studio(tmp_path, *points, box | {"id": "p"}, box | {"id": "q"}))
    assert data.objects.shapes.keypoints == near([[[0, 0, 0], [10, 20, 2]], [[20, 20, 2], [30, 20, 2]]])
    assert "head, tail" in note(data, "keypoint-order").message
    assert "no object (1)" in note(data, "shapes-left-out").message


def labelme(path, *drawn):
    found = [{"label": "a", "shape_type": kind, "points": points} | more for kind, points, more in drawn]
    return write(path / "a.json", {"shapes": found, "imageWidth": 200, "imageHeight": 100})


def test_labelme_shapes(tmp_path):
    png = io.BytesIO()
    Image.fromarray(PATCH.astype(np.uint8)).save(png, "PNG")
    patch = ("mask", [[30, 40], [33, 42]], {"mask": base64.b64encode(png.getvalue()).decode()})
    parts = [("polygon", [[x, 0], [x + 1, 0], [x + 1, 1], [x, 1]], {"group_id": 1}) for x in (3, 9)]
    drawn = ("oriented_rectangle", TURNED, {}), patch, ("circle", [[50, 50], [53, 54]], {}), *parts
    turned, mask, circle, both = shapes(load(labelme(tmp_path, *drawn)).objects)
    assert (np.array(turned.corners), pixels(mask), pixels(both)) == (near(TURNED), PIXELS, {(3, 0), (9, 0)})
    assert np.hypot(*(np.array(circle.polygons[0]) - 50).T) == near([5] * 64)
    assert refusal(labelme(tmp_path, (*patch[:2], {"mask": "AAAA"}))).place == "at shapes[0]"


def test_named_keypoints_are_paired_by_name(tmp_path):
    def fish(path, *points):
        named = [("point", [[x, 9]], {"label": name, "group_id": 4}) for name, x in points]
        return labelme(tmp_path / path, ("rectangle", [[0, 0], [50, 50]], {"group_id": 4}), *named)

    data = load(fish("truth", ("head", 1), ("fin", 2), ("tail", 3)), fish("model", ("tail", 4), ("head", 5)))
    assert data.objects.shapes.keypoints.tolist() == [[[1, 9, 2], [2, 9, 2], [3, 9, 2]]]
    assert data.predictions.shapes.keypoints.tolist() == [[[5, 9, 1], [0, 0, 0], [4, 9, 1]]]


def test_via_outlines(tmp_path):
    def via(*outlines):
        regions = [{"shape_attributes": each, "region_attributes": {"class": "a"}} for each in outlines]
        return write(tmp_path / "t.json", {"a.jpg1": {"filename": "a.jpg", "regions": regions}})

    ellipse = {"name": "ellipse", "cx": 100, "cy": 50, "rx": 20, "ry": 10, "theta": math.pi / 6}
    assert_is_the_ellipse(load(via(ellipse)))
    triangle = {"name": "polygon", "all_points_x": [10, 50, 20], "all_points_y": [10, 20, 60]}
    (found,) = shapes(load(via({"name": "point"}, triangle)).objects)
    assert np.array(found.polygons) == near([TRIANGLE])
    assert refusal(via(triangle, triangle | {"all_points_y": [1, 2]})).place == "image a.jpg, object 2"


def tags(**values):
    return "".join(f"<{tag}>{value}</{tag}>" for tag, value in values.items())


def test_voc_shapes(tmp_path):
    box = tags(xmin=80, ymin=40, xmax=120, ymax=60)
    objects = [
        tags(robndbox=tags(cx=100, cy=50, w=40, h=20, angle=math.pi / 6)),
        tags(bndbox=box, attributes=tags(attribute=tags(name="rotation", value=30))),
        tags(bndbox=box, polygon=tags(x1=10, y1=10, x2=50, y2=20, x3=20, y3=60)),
    ]
    body = "".join(tags(object=tags(name="a") + each) for each in objects)
    data = load(write(tmp_path / "a.xml", voc_file(body, (200, 100))))
    assert data.objects.shapes.corners[:2] == near([TURNED] * 2)
    assert np.array(shapes(data.objects)[2].polygons) == near([TRIANGLE])
    assert data.objects.xywh[2].tolist() == [80, 40, 40, 20]
