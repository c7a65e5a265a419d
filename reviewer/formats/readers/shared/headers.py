"""What a table's headers mean. They are compared as keys: in lower case, with letters and digits alone."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

SKIP = "-"
# The names to offer for a column, with what each holds. Every header that is known will do as well.
COLUMN_NAMES = {
    SKIP: "not used",
    "image": "the picture's name or id",
    "class": "the class's name or number",
    "score": "the confidence",
    "xmin": "the left edge",
    "ymin": "the top edge",
    "xmax": "the right edge",
    "ymax": "the bottom edge",
    "width": "the box's width",
    "height": "the box's height",
    "cx": "the centre's x",
    "cy": "the centre's y",
    "x": "x of the left edge or of the centre",
    "y": "y of the top edge or of the centre",
    **{f"{axis}{corner}": f"{axis} of corner {corner}" for corner in "1234" for axis in "xy"},
    "bbox": "four numbers in one cell",
    "prediction_string": "all of the image's boxes in one cell",
    "image_width": "the picture's width",
    "image_height": "the picture's height",
    "iscrowd": "1 for a crowd",
    "difficult": "1 for a difficult object",
    "area": "the object's area in pixels",
    "angle": "the rotation of a box that is given by cx and cy",
    "segmentation": "the mask, as polygons or an RLE",
    "keypoints": "all of the keypoints in one cell",
}

_SCORE_OF = (
    "confidence conf detection det prediction predicted pred model final box bbox class cls object obj"
)
SCORES = [
    owner + word + unit
    for owner in ("", *_SCORE_OF.split())
    for word in ("score", "confidence", "conf", "probability", "prob", "proba")
    for unit in ("", "s", "value", "level", "percent", "pct")
]
# The usual keys for each role. Earlier ones are preferred.
_USUAL = {
    "image": "filename imagename imagefilename imagefile imagepath filepath imgname imgpath image img file "
    "path imageid imgid frame frameid",
    "class": "classname labelname categoryname label class category name classes labels cls classid "
    "categoryid labelid",
    "score": " ".join(SCORES),
    "width": "imagewidth imgwidth imgw width",
    "height": "imageheight imgheight imgh height",
    "crowd": "iscrowd isgroupof crowd ignoreflag",
    "difficult": "difficult isdifficult ignore",
    "area": "area",
    "angle": "angle theta rotation angledeg angledegrees anglerad angleradians",
}
NUMBER_ROLES = ("score", "width", "height", "crowd", "difficult", "area", "angle")
KEYPOINTS = "keypoints"
SHAPES = (
    "segmentation",
    "segmentations",
    "segments",
    "polygon",
    "points",
    "rle",
    "mask",
    "masks",
    KEYPOINTS,
)
# Patterns for the keys of a table that has none of a role's usual ones.
_PICTURE = "(source|input|original|orig)?(image|img|picture|photo)"
_WORDY = {
    "image": rf"(id|name|path)?{_PICTURE}(file)?(name|path|id|url|uri)?",
    "class": r"(object|obj|b?box)?(id|name)?(class|label|category|cls|species)"
    r"(label)?(id|name|index|idx|number|num|no)?|annotationtag|tagname",
    "width": rf"{_PICTURE}(width|w)(px|pixels)?",
    "height": rf"{_PICTURE}(height|h)(px|pixels)?",
}
# Words that say whose column it is, by whether they mean the ground truth.
_OWNER = {True: "groundtruth|gt|true", False: "predicted|prediction|pred|detected|detection|det"}
_BOX_WORD = "(object|obj)?((bounding|bnd|b)?box|bb|rectangle|rect|roi)?"
_UNIT = re.compile(r"((?<!m)in)?(px|pixels?|norm(ali[sz]ed)?|rel(ative)?|abs(olute)?|coord(inate)?s?)$")

_OUTLINES = "x1 y1 x2 y2 x3 y3 x4 y4, x0 y0 x1 y1 x2 y2 x3 y3"
_CORNERS = (
    "xmin ymin xmax ymax, minx miny maxx maxy, x0 y0 x1 y1, x1 y1 x2 y2, left top right bottom, "
    "xtl ytl xbr ybr, topleftx toplefty bottomrightx bottomrighty, xleft ytop xright ybottom, "
    "upperleftx upperlefty lowerrightx lowerrighty, startx starty endx endy, xstart ystart xend yend, "
    "upperleftcornerx upperleftcornery lowerrightcornerx lowerrightcornery, x y x2 y2"
)
_POSITIONS = {
    "cxcywh": "cx cy, xc yc, xcenter ycenter, centerx centery, xcentre ycentre, centrex centrey",
    "xywh": "xmin ymin, left top, x1 y1, bboxx bboxy, minx miny, topleftx toplefty, xleft ytop, leftx topy",
    None: "x y",  # a corner for some tools, and the centre for others
}
# Beside a size that says it is the box's, a plain `width` and `height` are the picture's.
_BOX_SIZES = [
    *(f"{word}width {word}height" for word in ("bbox", "box", "bb", "boundingbox")),
    *(f"{word}w {word}h" for word in ("bbox", "box", "bb", "")),
    "width height",
]
PACKED = ("predictionstring", "predstring", "boxesstring")  # a cell that holds all of an image's boxes
# The keys that make up a box, and its layout if they tell it.
_BOXES: list[tuple[list[str], str | None]] = [
    *((corners.split(), "xyxy") for corners in f"{_OUTLINES}, {_CORNERS}".split(",")),
    *(
        (f"{position} {size}".split(), layout)
        for layout, positions in _POSITIONS.items()
        for position in positions.split(",")
        for size in _BOX_SIZES
    ),
    *(([key], key) for key in ("xyxy", "xywh")),
    *(([key], None) for key in ("bbox", "box", "boxes", "bboxes", "boundingbox", *PACKED)),
]


class Box(NamedTuple):
    columns: list[int]  # four; or eight, with x and y of each corner; or one that holds all the numbers
    layout: str | None


def key_of(header: str) -> str:
    return re.sub(r"\([^a-z]*\)|[^a-z0-9]", "", header.lower())


def role_columns(role: str, headers: Sequence[str], truth: bool) -> list[int]:
    """The columns whose header gives them a role, such as "class", best first."""
    keys = [key_of(header) for header in headers]
    usual = [keys.index(key) for key in _USUAL[role].split() if key in keys]
    if role not in _WORDY:  # beside `pred_score`, `confidence` may be an annotator's
        return sorted(usual, key=lambda column: not keys[column].startswith("pred"))
    found = [re.fullmatch(f"(?P<side>{_OWNER[truth]})?(?P<rest>{_WORDY[role]})", key) for key in keys]
    wordy = [column for column, each in enumerate(found) if each]
    # Beside `predicted_label`, `label` is the truth's.
    own = {column: each["rest"] for column, each in enumerate(found) if each and each["side"]}
    if role == "class" and own:
        return [*own, *(column for column in usual if keys[column] not in own.values())]
    # `name` may be the picture's and `width` the box's, so neither stands in the way of a wordy header.
    return usual if {keys[each] for each in usual} - {"name", role} else list(dict.fromkeys(usual + wordy))


def find_box(headers: Sequence[str], truth: bool) -> Box | None:
    """The columns of the box. Of a box that is given twice, the corners are taken."""
    # Beside `pred_xmin`, `xmin` is the truth's.
    own = [header if re.match(_OWNER[truth], key_of(header)) else "" for header in headers]
    for keys in chain(_box_keys(own, truth) if any(own) else (), _box_keys(headers, truth)):
        present = set(keys)
        for wanted, layout in _BOXES:
            if present.issuperset(wanted):
                return Box([keys.index(key) for key in wanted], layout)
    return None


def _box_keys(headers: Sequence[str], truth: bool) -> Iterator[list[str]]:
    """The keys as they stand, and then without the words around them: `Bounding Box X Min (px)` is `xmin`."""
    # Of `Xmin (%)` and `Xmin (px)`, the second is wanted.
    has_pixels = any(re.search("(?i)px|pixel", header) for header in headers)
    keys = ["" if has_pixels and "%" in header else key_of(header) for header in headers]
    yield [re.sub(r"^b?box(?=[xy](min|max|\d)|left|top|right|bottom)", "", key) for key in keys]
    parts = []  # the words before, the bare key, and the unit
    for key in keys:
        bare = re.sub(f"^({_OWNER[truth]})?{_BOX_WORD}", "", key)
        parts.append((key.removesuffix(bare), _UNIT.sub("", bare), bare.removeprefix(_UNIT.sub("", bare))))
    # A box's columns are worded alike, which tells `box_width_px` from `width` and from `box_width_norm`.
    for wording in dict.fromkeys((before, unit) for before, _, unit in parts):
        yield [bare if (before, unit) == wording else "" for before, bare, unit in parts]
    bare_keys = [bare for _, bare, _ in parts]
    yield [bare if bare_keys.count(bare) == 1 else "" for bare in bare_keys]


def is_known(header: str, truth: bool) -> bool:
    """Whether a header has a role, or is part of some box."""
    spellings = {keys[0] for keys in _box_keys([header], truth)}
    in_a_box = any(spellings.intersection(wanted) for wanted, _ in _BOXES)
    return in_a_box or is_shape(header) or any(role_columns(role, [header], truth) for role in _USUAL)


def is_shape(header: str) -> bool:
    """Whether its cells may each hold a mask or keypoints."""
    return key_of(header) in SHAPES


def is_score(header: str) -> bool:
    return key_of(header) in SCORES


def says_percent(header: str) -> bool:
    return bool(re.search(r"(?i)%|percent|pct", header))
