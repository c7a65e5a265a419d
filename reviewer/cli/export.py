"""Write a dataset that trains as it is: every split, with its review applied, in a new folder.

With no review it converts between formats.
GT may be a folder of unlabelled pictures; only the images that you checked are written.
"""

from argparse import ArgumentParser, BooleanOptionalAction, Namespace
from pathlib import Path

from reviewer.api.export_command import export
from reviewer.cli import options, steps
from reviewer.core.wording import counted
from reviewer.exporting.handoff import HANDOFF_FORMATS
from reviewer.formats.registry import LABEL_FORMATS


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s GT [PRED] --to DIR [options]"
    parser.add_argument("gt", metavar="GT", type=Path, help=options.GT_HELP)
    parser.add_argument("pred", metavar="PRED", type=Path, nargs="?", help=options.PRED_HELP)
    add = parser.add_argument_group("output").add_argument
    add("--to", metavar="DIR", type=Path, required=True, help="a new or empty folder")
    text = "what to write (default: the truth's own format, or else coco)"
    add("--format", choices=[*LABEL_FORMATS, *HANDOFF_FORMATS], help=text)
    text = "copy them (the default), make hard links to them, or write the labels alone"
    add("--pictures", choices=("copy", "link", "none"), default="copy", help=text)
    add("--renumber", action="store_true", help="number the classes without gaps: from 0, or for COCO from 1")
    text = "write the classes as --class-map makes them (the default), or as the files have them"
    add("--apply-class-map", action=BooleanOptionalAction, default=True, help=text)
    add("--dry-run", action="store_true", help="say what would be written, and write nothing")
    add("--json", action="store_true", help="print one JSON object in place of the summary")

    add = parser.add_argument_group("which images (--split exports one split alone)").add_argument
    text = "those that hold such a box: class, outcome, reason, tag or a slicing; repeatable"
    add("--where", metavar="KEY=VALUE", action="append", default=[], help=text)
    text = "end each leak between splits: of duplicate pictures, test keeps its own, and else val does"
    add("--without-leaked", action="store_true", help=text)
    add("--without-repeated", action="store_true", help="keep one of the duplicate pictures within a split")

    add = parser.add_argument_group("review (by default each split's own is applied)").add_argument
    add("--review", metavar="FILE", type=Path, help="a review that is kept in this file")
    text = "also apply the verdicts of a CSV or review file; repeatable"
    add("--verdicts", metavar="FILE", type=Path, action="append", default=[], help=text)
    add("--no-reviews", dest="reviews", action="store_false", help="apply nothing but --verdicts")
    options.add_input(parser)
    options.add_matching(parser)
    options.add_slices(parser)
    parser.set_defaults(iou=None, conf=None)  # so that a review's own hold unless given


def run(arguments: Namespace) -> int:
    result = steps.call(export, arguments)
    if not arguments.json:
        lines = [str(result)]
        for split in result.splits:
            lines.append(
                f"  {split.name}: {counted(split.images, 'image')}, {counted(split.objects, 'object')}"
            )
            lines += (
                f"    with {counted(each.corrections, 'correction')} from {each.path}"
                for each in result.reviews
                if each.split == split.name
            )
        lines += ["No review was applied."] * bool(result.splits and not result.reviews)
        print(steps.printable("\n".join(lines)))
    return 0
