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

GT_HELP = "the ground truth: a file or a folder of labels, such as data.yaml or a COCO JSON file"
PRED_HELP = "the predictions: a file, a folder, or a model to run"
ENCODING_HELP = "the encoding of text files that are not Unicode, such as gbk or cp1252"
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
    add("--names", metavar="FILE", type=Path, help="a list of class names, where classes are only numbers")
    add("--pred-names", metavar="FILE", type=Path, help="the model's list of class names (default: --names)")
    add(
        "--class-map",
        metavar="FILE",
        type=Path,
        help="a YAML, JSON or CSV file that renames, merges or drops classes",
    )
    add(
        "--split",
        metavar="NAME",
        help="the split to use, such as val (default: the one that the predictions fit)",
    )
    for flag, side, formats in (("--gt-format", "GT", GT_FORMATS), ("--pred-format", "PRED", PRED_FORMATS)):
        text = f"the format of {side}, if it is not recognised: {' | '.join(formats)}"
        add(flag, metavar="FORMAT", help=text)
    columns = (
        "if GT is a table, its columns in order, such as image,xmin,ymin,xmax,ymax,class,- (- skips one)"
    )
    add("--gt-columns", metavar="NAMES", help=columns)
    add("--pred-columns", metavar="NAMES", help="if PRED is a table, its columns in order")
    add("--encoding", metavar="NAME", help=ENCODING_HELP)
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
    add("--model-size", metavar="WxH", help="the input size, if the model's file does not say")
    add("--model-resize", choices=RESIZES, help="how a picture is resized, if the file does not say")
    add("--model-pixels", choices=PIXELS, help="how pixel values are scaled, if the file does not say")
    text = f"what the model's output holds, if the file does not say: {', '.join(OUTPUTS)}"
    add("--model-output", metavar="WORD", choices=OUTPUTS, help=text)


def add_matching(parser: ArgumentParser, confidence: bool = True) -> None:
    add = parser.add_argument_group("matching").add_argument
    add(
        "--iou",
        type=overlap,
        default=DEFAULT_IOU,
        help=f"the IoU that a match needs (default: {DEFAULT_IOU})",
    )
    if confidence:
        add(
            "--conf",
            type=number,
            default=DEFAULT_CONF,
            help=f"the confidence threshold: lower scores do not count (default: {DEFAULT_CONF})",
        )
        add(
            "--thresholds",
            metavar="FILE",
            type=Path,
            help="use the per-class confidences and NMS that `reviewer thresholds --save` wrote",
        )
    add(
        "--protocol",
        choices=PROTOCOLS,
        help="which tool's rules to score by (default: coco, or lvis for LVIS truth)",
    )
    what = "the shape to match (default: rotated if both sides are, else box if the predictions have boxes)"
    add("--geometry", choices=GEOMETRIES, help=what)
    add(
        "--oks-sigmas",
        metavar="A,B,...",
        help="the OKS sigma of each keypoint (default: the truth's, or COCO's)",
    )
    add(
        "--max-dets",
        metavar="N",
        type=count,
        help="keep the best N predictions of an image and class (default: all)",
    )
    add_nms(add)


def add_nms(add: Callable[..., object]) -> None:
    text = "apply non-maximum suppression at this IoU before matching (default: off)"
    add("--nms", metavar="IOU", type=nms, help=text)
    add("--nms-any-class", action="store_const", const=True, help="let --nms work across classes")


def add_goals(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("goal").add_mutually_exclusive_group().add_argument
    add("--min-recall", metavar="R", type=number, help="find the highest confidence that reaches this recall")
    add("--min-precision", metavar="P", type=number, help="find the most recall that keeps this precision")
    text = "find the most recall with at most N false positives per image"
    add("--max-fp-per-image", metavar="N", type=number, help=text)


def add_slices(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("slices").add_argument
    add(
        "--slice-by",
        metavar="FILE",
        type=Path,
        help="a CSV of facts about each image, such as its camera; figures are given for each value",
    )
    add(
        "--sizes",
        metavar="A,B",
        help="the limits between object sizes, in pixels (default: 32,96, or thirds if those fit badly)",
    )


def add_review(parser: ArgumentParser, window: bool = False) -> None:
    add = parser.add_argument_group("review").add_argument
    text = (
        "merge the verdicts of a CSV or review file into the review; repeatable"
        if window
        else "correct the labels by a CSV or review file, and add the figures against them; repeatable"
    )
    add("--verdicts", metavar="FILE", type=Path, action="append", default=[], help=text)
    if window:
        add(
            "--review",
            metavar="FILE",
            type=Path,
            help="the file to save verdicts in (default: one in your data folder)",
        )
    else:
        add(
            "--corrected",
            action="store_true",
            help="with --verdicts, use the corrected labels for every figure and report",
        )
        add(
            "--fixed-labels", metavar="DIR", type=Path, help="write the corrected labels into this new folder"
        )
        add(
            "--fixed-format",
            choices=LABEL_FORMATS,
            help="the format for --fixed-labels (default: the truth's own, or coco)",
        )


def add_verdicts(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("review").add_argument
    text = "first correct the labels by the verdicts of a CSV or review file; repeatable"
    add("--verdicts", metavar="FILE", type=Path, action="append", default=[], help=text)


def add_resampling(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("intervals").add_argument
    add(
        "--resamples",
        metavar="N",
        type=count,
        default=RESAMPLES,
        help="bootstrap samples for the 95%% intervals, or 0 for none (default: %(default)s)",
    )
    add("--seed", type=count, default=0, help="the random seed of the bootstrap (default: %(default)s)")


def add_output(
    parser: ArgumentParser, gate: bool = True, html: bool = False, gate_examples: str = _GATES
) -> None:
    add = parser.add_argument_group("output").add_argument
    add("--json", action="store_true", help="print one JSON object in place of the table")
    add("--csv", metavar="DIR", type=Path, help="write the CSV files into this folder")
    if html:
        add("--html", metavar="FILE", type=Path, help="write a self-contained HTML report")
    if gate:
        text = f"exit with status 1 unless a test holds, such as {gate_examples}; repeatable"
        add("--require", metavar="TEST", action="append", default=[], help=text)
