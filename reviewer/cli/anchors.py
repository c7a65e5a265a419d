"""Show which objects a set of anchors can learn, and suggest better shapes.

With predictions, it also shows the model's recall against how well the anchors fit.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from reviewer.anchors.custom import FIELDS
from reviewer.anchors.sets import PRESETS, Placement
from reviewer.api.commands import anchor_coverage
from reviewer.cli import options, steps
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT [PRED] [options]"
    parser.add_argument("gt", metavar="GT", type=Path, help=options.GT_HELP)
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="?", help=f"{options.PRED_HELP} (optional)")

    group = parser.add_argument_group("anchors")
    add, add_one = group.add_argument, group.add_mutually_exclusive_group().add_argument
    add_one("--preset", choices=PRESETS, help="torchvision's anchors for this detector (default: retinanet)")
    add_one("--anchors", metavar="FILE", type=Path, help="an anchor set as JSON or YAML")
    for key, (example, meaning) in FIELDS.items():
        add(f"--{key.replace('_', '-')}", metavar=example, help=meaning)
    add("--placement", choices=get_args(Placement), help="where in its cell an anchor is centred")
    add("--iou", type=options.overlap, help="the least IoU of a positive anchor (default: the set's own)")
    add("--image-size", metavar="WxH", help="the size to assume for images whose size is unknown")

    add = parser.add_argument_group("suggestion and targets").add_argument
    text = "suggest N shapes for each level, or 0 for no suggestion (default: as many as it has)"
    add("--shapes", metavar="N", type=options.count, help=text)
    add("--save", metavar="FILE", type=Path, help="write the suggested set, which --anchors reads")
    add("--targets", metavar="FILE", type=Path, help="write each positive anchor's training target as CSV")

    add = parser.add_argument_group("recall, with PRED").add_argument
    text = "(default: %(default)s)"
    add("--match-iou", type=options.overlap, default=DEFAULT_IOU, help=f"the IoU that a match needs {text}")
    add("--conf", type=options.number, default=DEFAULT_CONF, help=f"the confidence threshold {text}")
    options.add_nms(add)
    options.add_input(parser)
    options.add_output(parser, gate=False)


def run(arguments: Namespace) -> int:
    result = steps.call(anchor_coverage, arguments)
    if not arguments.json:
        from reviewer.cli.terminal import print_anchors

        print_anchors(result)
    return steps.exit_status(result)
