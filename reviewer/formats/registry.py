"""The formats, and how each is recognised. A reader's module is imported only when it is used."""

from typing import NamedTuple


class Format(NamedTuple):
    name: str
    reader: str  # the module under `readers`
    description: str
    suffixes: tuple[str, ...]
    signature: str | None  # a pattern that the start of a file matches; None if it must be named
    per_image: bool = False  # a dataset is a folder of such files
    implies: tuple[str, ...] = ()  # qualifiers that come with the name


def _keys(*names: str) -> str:
    """A pattern for JSON that has each of the keys somewhere."""
    return "".join(rf'(?=.*"(?:{name})"\s*:)' for name in names)


def _rows(row: str) -> str:
    """A pattern for text with two such rows near its start, or one at its end. Odd ones may come before."""
    line = '[ \t"]*' + row.replace(" ", '[ \t,;"]+') + r'[ \t,;"]*(\s*[\r\n]|\s*$)'
    return rf"(?i)\s*([^\r\n]*(\r\n|\r(?!\n)|\n)){{0,4}}?{line}({line}|$)"


PICTURES = "pictures"  # in place of the truth's format: a folder of pictures, whose labels are not looked for
BOX_ROWS, YOLO_CONFIG = "text.box_rows", "text.yolo_config"  # readers that discovery asks about
_JSON, _XML, _TXT = (".json",), (".xml",), (".txt",)
_LINES = (".jsonl", ".ndjson", ".odgt", ".json")
_LIST, _OBJECT = r"\s*\[", r"\s*\{"
_ONE_PER_LINE = r"\s*\{[^\n]*\}\s*\n\s*\{"
_KITTI_ROW = r"\s*[^\W\d]\S*[ \t]+\S+[ \t]+-?\d(\.0+)?([ \t]+[-+.\de]+){12,13}[ \t]*(\r|\n|$)"
# Rows of MOT and VisDrone, in which a space stands for any separator. NumPy saves 12 as 1.200e+01.
_ANY = r"-?[\d.]+(e[-+]?\d+)?"
_ZEROS = r"(\.0*)?(e\+00)?"  # after a whole number
_WHOLE = rf"(\d+{_ZEROS}|[\d.]+e\+0[1-9])"
_PIXELS = r"(([2-9]|[1-9]\d+)(\.\d*)?(e\+00)?|[\d.]+e\+0[1-9])"  # 2 or more, and so no fraction
_FRACTION = r"(0\.\d*|[\d.]+e-\d+)"
_UP_TO_1 = rf"((-?1|0){_ZEROS}|{_FRACTION})"
_VISDRONE_CLASS = rf"((\d|1[01]){_ZEROS}|1\.[01]0*e\+01)"
_VISDRONE_ROW = rf"{_ANY} {_ANY} (?!-){_ANY} {_PIXELS} {_UP_TO_1} {_VISDRONE_CLASS}( (-1|[0-2]){_ZEROS}){{2}}"
_MOT_DETECTION = rf"{_WHOLE} -1{_ZEROS} {_ANY} {_ANY} {_PIXELS} {_ANY} {_ANY}( {_ANY}){{0,3}}"
_MOT_TRACK = rf"{_WHOLE} {_WHOLE} {_ANY} {_ANY} {_PIXELS} {_PIXELS}"
_MOT_ROW = rf"({_MOT_DETECTION}|{_MOT_TRACK} ({_UP_TO_1} {_ANY}( {_ANY})? ({_UP_TO_1}|2)|{_FRACTION}))"
_CELL = rf"[ \t]+{_ANY}"
_DOTA_ROW = rf"{_ANY}({_CELL}){{7}}[ \t]+(?!({_ANY}|nan|-?inf)(\s|$))[\w-]*[^\W\d]"
_DOTA_LABELS = rf"(?i)\s*((imagesource|gsd|acquisition dates?):|{_DOTA_ROW})"
# An image, a score and four corners. YOLO's rows of that length hold fractions.
_DOTA_RESULT = rf"\s*\S+[ \t]+{_UP_TO_1}(?=({_CELL}){{0,3}}[ \t]+{_PIXELS}\s)({_CELL}){{8}}[ \t]*(\r|\n|$)"
_NOT_COCO = r'(?!.*"category_id"\s*:)(?!\s*\{.*"(?:categories|file_name)"\s*:)'
# A header with these cells, and boxes that are dicts. No other header and no cell names a picture.
_TO_CSV = (
    r"(?i)(?!.*\.(jpe?g|png|bmp|tiff?|webp)\b)(?=.*\{)([^\n]*\n){0,9}?(?![^\n]*(image|img|file|path|frame))"
    + "".join(rf"(?=[^\n]*\b{header}\b)" for header in ("name", "class", "confidence", "box"))
)
_LABELME = _OBJECT + _keys("shapes|imagePath|imageData")
_STUDIO = _keys("original_width|from_name|completions|was_cancelled|annotation_id|file_upload")
_CREATEML = _LIST + _keys("image|imagefilename", "annotations?") + r'(?!.*"bbox"\s*:)'
_DARKNET = _keys("frame_id", "objects")
# This decides only whether a folder of such files is one dataset. `any_json` tells single files apart.
_RECORDS = (
    r'(?!.*?"(?:images|licenses)"\s*:)(?!(?!.*"bbox_mode")(?=.*"image_id")(?=.*"category_id"))'
    + _keys(r"\w*[bB]ox(?:es|_?2d)?|xyxy|xywh|predictions|detections|objects|regions|x1|xmin|confidence")
)

# The first that fits a file is taken.
FORMATS = (
    Format("jsonl", "any_json", "JSON Lines", _LINES, _ONE_PER_LINE),
    Format("labelme", "labelme", "LabelMe JSON", _JSON, _NOT_COCO + _LABELME, per_image=True),
    Format("label-studio", "label_studio", "Label Studio JSON", _JSON, _NOT_COCO + _STUDIO, per_image=True),
    Format("darknet-json", "any_json", "darknet result JSON", _JSON, _DARKNET),
    Format("createml", "any_json", "CreateML JSON", _JSON, _CREATEML, per_image=True),
    Format("records", "any_json", "JSON with a record for each image", _JSON, _RECORDS, per_image=True),
    Format("coco", "any_json", "COCO JSON: a dataset or a list of results", _JSON, ""),
    Format("lvis", "any_json", "LVIS JSON", _JSON, None),
    Format("ultralytics", "any_json", "Ultralytics predictions.json", _JSON, None, implies=("by-name",)),
    Format("cvat", "cvat", "CVAT XML, for images or video", _XML, r".*?<annotations[\s>]"),
    Format("voc", "voc", "Pascal VOC XML", _XML, "", per_image=True),
    Format(
        "voc-results", "text.voc_results", "VOC devkit results, a file per class", _TXT, None, per_image=True
    ),
    Format("dota", "text.dota", "DOTA labels", _TXT, _DOTA_LABELS, per_image=True),
    Format("dota-results", "text.voc_results", "DOTA results, a file per class", _TXT, _DOTA_RESULT, True),
    Format("visdrone", "tables.visdrone", "VisDrone rows", _TXT, _rows(_VISDRONE_ROW), per_image=True),
    Format("mot", "tables.mot", "MOTChallenge rows", (".txt", ".csv"), _rows(_MOT_ROW), per_image=True),
    Format("kitti", "text.kitti", "KITTI labels", _TXT, _KITTI_ROW, per_image=True),
    Format("text", BOX_ROWS, "a text file of rows per image", _TXT, "", per_image=True),
    Format("yolo", BOX_ROWS, "YOLO text files", _TXT, None, per_image=True, implies=("cxcywh",)),
    Format("yolo-yaml", YOLO_CONFIG, "a YOLO data.yaml", (".yaml", ".yml"), ""),
    Format("darknet", YOLO_CONFIG, "a darknet obj.data", (".data",), ""),
    Format("ultralytics-csv", "records.ultralytics_csv", "Ultralytics CSV", (".csv",), _TO_CSV, True),
    Format("csv", "any_csv", "CSV or TSV table", (".csv", ".tsv"), ""),
    Format("parquet", "parquet_table", "Parquet table", (".parquet", ".pq"), ""),
)
BY_NAME = {each.name: each for each in FORMATS}

# The formats that labels can be written in. Each has a module of its name under `writers`.
LABEL_FORMATS = {
    "coco": "COCO JSON",
    "yolo": "YOLO text",
    "voc": "Pascal VOC XML",
    "dota": "DOTA text",
}

_PREDICTIONS_ONLY = ("darknet-json", "ultralytics", "voc-results", "dota-results")
_TEXT_LAYOUTS = {"xyxy": "left, top, right, bottom", "xywh": "left, top, width, height"}
GT_FORMATS = {each.name: each.description for each in FORMATS if each.name not in _PREDICTIONS_ONLY} | {
    f"text:{word}": f"text rows: class, {box}" for word, box in _TEXT_LAYOUTS.items()
}
GT_FORMATS[PICTURES] = "unlabelled pictures, whatever labels lie with them"
PRED_FORMATS = {each.name: each.description for each in FORMATS if each.reader != YOLO_CONFIG} | {
    f"text:score-{place},{word}": f"text rows: class, {row.format(box)}"
    for place, row in (("second", "score, {}"), ("last", "{}, score"))
    for word, box in _TEXT_LAYOUTS.items()
}
