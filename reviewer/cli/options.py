"""The options that several commands share."""

import math
from argparse import ArgumentParser, ArgumentTypeError
from collections.abc import Callable
from pathlib import Path

from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU, MIN_NMS, NMS_OFF
from reviewer.formats import GT_FORMATS, PRED_FORMATS
from reviewer.formats.registry import LABEL_FORMATS
from reviewer.inference.options import OUTPUTS, PIXELS, RESIZES
from reviewer.metrics.choices import GEOMETRIES, MAX_IOU, MIN_IOU, RESAMPLES
from reviewer.metrics.protocols import PROTOCOLS

GT_HELP = "the ground truth: a file or a folder"
PRED_HELP = "the predictions: a file, a folder, or a model to run"
_GATES = "'map50>=0.6' or 'person:recall>=0.9'"


def number(text: str) -> float:
    if not math.isfinite(value := float(text)):
        raise ValueError(text)
    return value


def overlap(text: str) -> float:
    if not MIN_IOU <= (value := number(text)) <= MAX_IOU:
        raise ArgumentTypeError(f"must be from {MIN_IOU} to {MAX_IOU}, not {text}")
    return value


def nms(text: str) -> float:
    if not MIN_NMS <= (value := NMS_OFF if text == "off" else number(text)) <= NMS_OFF:
        raise ArgumentTypeError(f"must be from {MIN_NMS} to {NMS_OFF:g}, or off, not {text}")
    return value


def count(text: str) -> int:
    if (value := int(text)) < 0:
        raise ArgumentTypeError(f"must not be negative, as {text} is")
    return value


def add_paths(parser: ArgumentParser) -> None:
    parser.add_argument("gt", metavar="GT", type=Path, help=GT_HELP)
    parser.add_argument("pred", metavar="PRED", type=Path, help=PRED_HELP)


def add_input(parser: ArgumentParser) -> None:
    """One option for each optional field of `Source`."""
    add = parser.add_argument_group("input").add_argument
    add("--images", metavar="DIR", type=Path, help="where the pictures are, if not found beside GT")
    add("--names", metavar="FILE", type=Path, help="class names for numbered classes")
    add("--pred-names", metavar="FILE", type=Path, help="the same for the predictions (default: --names)")
    add("--class-map", metavar="FILE", type=Path, help="rename, merge or drop classes")
    add("--split", metavar="NAME", help="the truth's split (default: the one that the predictions fit)")
    add("--gt-format", metavar="FORMAT", help=f"if the files leave it open: {', '.join(GT_FORMATS)}")
    add("--pred-format", metavar="FORMAT", help=f"likewise: {', '.join(PRED_FORMATS)}")
    columns = "a table's columns in order, such as image,xmin,ymin,xmax,ymax,class,- (- skips one)"
    add("--gt-columns", metavar="NAMES", help=columns)
    add("--pred-columns", metavar="NAMES", help="the same for the predictions")
    add("--encoding", metavar="NAME", help="of text files that are not Unicode, such as gbk or cp1252")
    only = "evaluate only the images that have predictions"
    add("--only-predicted", action="store_const", const=True, help=only)
    add(
        "--count-difficult",
        action="store_const",
        const=True,
        help="count VOC's difficult objects, which are otherwise ignored",
    )
    add_model(parser)


def add_model(parser: ArgumentParser) -> None:
    add = parser.add_argument_group(
        "running a model (.onnx, .pt, a Hugging Face folder or hf:NAME)"
    ).add_argument
    tiles = "also run it on overlapping tiles of N pixels; give the model twice to compare with the plain run"
    add("--tile", metavar="N", type=int, help=tiles)
    add("--model-size", metavar="WxH", help="its input size, if its file leaves that open")
    add("--model-resize", choices=RESIZES, help="likewise, how a picture is brought to that size")
    add("--model-pixels", choices=PIXELS, help="likewise, how pixel values are scaled")
    add("--model-output", metavar="WORD", choices=OUTPUTS, help=f"likewise, its output: {', '.join(OUTPUTS)}")


def add_matching(parser: ArgumentParser, confidence: bool = True) -> None:
    add = parser.add_argument_group("matching").add_argument
    add("--iou", type=overlap, default=DEFAULT_IOU, help=f"the least IoU of a match (default: {DEFAULT_IOU})")
    if confidence:
        add(
            "--conf",
            type=number,
            default=DEFAULT_CONF,
            help=f"the least score that counts (default: {DEFAULT_CONF})",
        )
        add(
            "--thresholds",
            metavar="FILE",
            type=Path,
            help="a confidence for each class, and any NMS, from `reviewer thresholds`",
        )
    add("--protocol", choices=PROTOCOLS, help="whose rules to follow (default: coco, or lvis for LVIS truth)")
    what = "what is matched (default: rotated if both sides are, else box if the predictions state one)"
    add("--geometry", choices=GEOMETRIES, help=what)
    add("--oks-sigmas", metavar="A,B,...", help="one for each keypoint (default: the truth's, or COCO's)")
    add(
        "--max-dets",
        metavar="N",
        type=count,
        help="keep the best N predictions of an image and class (default: all)",
    )
    add_nms(add)


def add_nms(add: Callable[..., object]) -> None:
    text = "first suppress each prediction that a better one overlaps by more than this (default: off)"
    add("--nms", metavar="IOU", type=nms, help=text)
    add("--nms-any-class", action="store_const", const=True, help="let --nms work across classes")


def add_goals(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("goal").add_mutually_exclusive_group().add_argument
    add("--min-recall", metavar="R", type=number, help="the highest confidence with at least this recall")
    add("--min-precision", metavar="P", type=number, help="the most recall with at least this precision")
    text = "the most recall with at most so many false positives per image"
    add("--max-fp-per-image", metavar="N", type=number, help=text)


def add_slices(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("slices").add_argument
    add(
        "--slice-by",
        metavar="FILE",
        type=Path,
        help="a CSV with a row for each image; every column is a slicing",
    )
    add(
        "--sizes",
        metavar="A,B",
        help="the sides in pixels at which sizes are cut (default: 32,96, unless those fit badly)",
    )


def add_review(parser: ArgumentParser, window: bool = False) -> None:
    add = parser.add_argument_group("review").add_argument
    what = "merge into the review" if window else "also give the figures after"
    text = f"{what} the verdicts of a CSV or review file; repeatable"
    add("--verdicts", metavar="FILE", type=Path, action="append", default=[], help=text)
    if window:
        add("--review", metavar="FILE", type=Path, help="keep the review here (default: in your data folder)")
    else:
        add("--corrected", action="store_true", help="give every figure and report on the corrected labels")
        add("--fixed-labels", metavar="DIR", type=Path, help="write the corrected truth into this new folder")
        add(
            "--fixed-format",
            choices=LABEL_FORMATS,
            help="of those labels (default: the truth's own, or coco)",
        )


def add_verdicts(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("review").add_argument
    text = "use the labels as the verdicts of a CSV or review file correct them; repeatable"
    add("--verdicts", metavar="FILE", type=Path, action="append", default=[], help=text)


def add_resampling(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("intervals").add_argument
    add(
        "--resamples",
        metavar="N",
        type=count,
        default=RESAMPLES,
        help="0 for no intervals (default: %(default)s)",
    )
    add("--seed", type=count, default=0, help="of the resampling (default: %(default)s)")


def add_output(
    parser: ArgumentParser, gate: bool = True, html: bool = False, gate_examples: str = _GATES
) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object in place of the table")
    add("--csv", metavar="DIR", type=Path, help="write the CSV files into this folder")
    if html:
        add("--html", metavar="FILE", type=Path, help="write a self-contained HTML report")
    if gate:
        text = f"exit with status 1 unless, say, {gate_examples} holds; repeatable"
        add("--require", metavar="TEST", action="append", default=[], help=text)
