"""What is particular to each tool or dataset that writes a record for each image.

Fields with usual names need no mention: they are found as a table's columns are.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Producer:
    """A field is written as its keys with dots between them, starting at its record or at its object."""

    name: str
    signs: str  # fields that its files have, with spaces between them; `a|b` is either
    only: str = ""  # if given, its records have no fields but these
    object_keys: str = ""  # the keys of its list of objects, where it has several spellings
    # Qualifiers, as in `Columns` and `Labels`; None where the format leaves one open.
    layout: str | None = None
    units: str | None = None
    numbering: str | None = None
    complete: bool = True  # it lists the images without objects too
    crowd: str = ""  # an object's fields, any of which makes it a crowd
    crowd_classes: Mapping[str, str] = field(default_factory=dict)  # classes that are a crowd of another
    angles: str = ""  # the qualifier for the fifth number of a box, if that can be an angle
    box_mode: str = ""  # an object's field that says how to read its box
    class_names: str = ""  # the file's mapping from class ids to names
    class_id: str = ""  # an object's field with the model's number for the class that it names
    failure: str = ""  # a record's field that is set if the model failed on the picture
    optional_class: bool = False  # a shape may have been drawn and not yet given a class

    def fits(self, fields: Collection[str], record_keys: Collection[str]) -> bool:
        has_signs = all(any(each in fields for each in sign.split("|")) for sign in self.signs.split())
        return has_signs and (not self.only or set(record_keys) <= set(self.only.split()))


VIA = Producer("VIA JSON", "regions shape_attributes.name", units="pixels", optional_class=True)

# The first that fits is taken.
PRODUCERS = (
    VIA,
    Producer(
        "CreateML JSON",
        "annotations|annotation coordinates.x",
        object_keys="annotations annotation",  # Apple's documents and tools use both
        layout="cxcywh",
        optional_class=True,
    ),
    Producer(
        "darknet result JSON",
        "relative_coordinates.center_x",
        units="fractions",
        class_id="class_id",
    ),
    Producer(
        "Detectron2 dataset dicts",
        "bbox bbox_mode",
        box_mode="bbox_mode",
        angles="degrees-ccw",
        units="pixels",
        numbering="classes-from-0",
    ),
    Producer(
        "BDD100K JSON",
        "category box2d.x1",
        units="pixels",
        crowd="attributes.crowd attributes.ignored",
        crowd_classes={"other person": "pedestrian", "other vehicle": "car", "trailer": "truck"},
    ),
    Producer(
        "CrowdHuman ODGT",
        "gtboxes|dtboxes",
        layout="xywh",
        units="pixels",
        crowd="extra.ignore",
        crowd_classes={"mask": "person"},
    ),
    Producer(
        "MegaDetector JSON",
        "detection_categories",
        layout="xywh",
        units="fractions",
        class_names="detection_categories",
        failure="failure",
    ),
    Producer(
        "Roboflow predictions",
        "x y class confidence image.width|detection_id|prediction_type",
        layout="cxcywh",
        units="pixels",
    ),
    Producer(
        "MMDetection predictions",
        "labels scores bboxes",
        only="labels scores bboxes masks panoptic_seg_path",
        angles="radians",  # as MMRotate has them
        layout="xyxy",
        units="pixels",
        numbering="classes-from-0",
    ),
    Producer("Hugging Face dataset", "objects.bbox|objects.bboxes"),
    Producer("JSON records", "", complete=False),
)

# Keys that a table's headers do not cover, and the header that each stands for.
HEADER_OF_KEY = {
    "fbox": "xywh",  # CrowdHuman's full body
    "box2d": "xyxy",
    "bounding_box": "bbox",
    "bounding_boxes": "bbox",
    "tag": "cls",
    "categories": "category",
    "category_ids": "category_id",
    "class_ids": "class_id",
    "class_names": "class_name",
    "label_names": "label_name",
}
