"""Show which objects a set of anchors can learn, and suggest better shapes.

With predictions, it also shows the model's recall against how well the anchors fit.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from reviewer.anchors.coverage import Coverage
from reviewer.anchors.custom import FIELDS, edited, parse_image_size, read_set, set_file
from reviewer.anchors.sets import PRESETS, Placement
from reviewer.anchors.suggest import suggest
from reviewer.cli import options, steps
from reviewer.core.files import write_file
from reviewer.core.notes import InputError, Note
from reviewer.core.setup import DEFAULT_CONF, DEFAULT_IOU
from reviewer.core.wording import counted
from reviewer.reports.anchors import anchor_summary, anchor_tables, shape_lines, target_table
from reviewer.reports.csv_files import write_tables
from reviewer.reports.figures import confidence_text, exact, figure
from reviewer.reports.summary import Summary


def add_arguments(parser: ArgumentParser) -> None:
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
    add("--image-size", metavar="WxH", help="for images whose size is unknown")

    add = parser.add_argument_group("suggestion and targets").add_argument
    text = "suggest N shapes for each level, or 0 for no suggestion (default: as many as it has)"
    add("--shapes", metavar="N", type=options.count, help=text)
    add("--save", metavar="FILE", type=Path, help="write the suggested set, which --anchors reads")
    add("--targets", metavar="FILE", type=Path, help="write each positive anchor's training target as CSV")

    add = parser.add_argument_group("recall, with PRED").add_argument
    text = "(default: %(default)s)"
    add("--match-iou", type=options.overlap, default=DEFAULT_IOU, help=f"of a true positive {text}")
    add("--conf", type=options.number, default=DEFAULT_CONF, help=f"the least score {text}")
    options.add_input(parser)
    options.add_output(parser, gate=False)
    parser.set_defaults(protocol=None, max_dets=None)


def run(arguments: Namespace) -> int:
    if arguments.save and arguments.shapes == 0:
        raise InputError("uncoded", "--save writes the suggestion, which --shapes 0 turns off")
    base = read_set(arguments.anchors) if arguments.anchors else PRESETS[arguments.preset or "retinanet"]
    anchors = edited(base, {key: getattr(arguments, key) for key in (*FIELDS, "placement")})
    iou = arguments.iou or anchors.iou
    image_size = parse_image_size(arguments.image_size) if arguments.image_size else None
    (evaluation,) = models = steps.evaluations(arguments, *filter(None, [arguments.pred]))
    point = evaluation.at(arguments.match_iou, arguments.conf) if arguments.pred else None
    inputs = [*steps.inputs(arguments, models), *filter(None, [arguments.anchors])]

    with steps.progress_line() as progress:
        coverage = Coverage(evaluation.scope, anchors, image_size, progress)
        suggested = None if arguments.shapes == 0 else suggest(coverage, iou, arguments.shapes, progress)
        if file := arguments.targets:
            write_tables(file.parent, {file.name: target_table(coverage, iou, progress)}, inputs, progress)
        if arguments.csv:
            write_tables(arguments.csv, anchor_tables(coverage, iou, point, suggested), inputs, progress)
    if arguments.save and suggested:
        write_file(arguments.save, set_file(suggested.anchors), inputs)

    result = anchor_summary(coverage, iou, point, suggested)
    steps.tell_notes(Note(note["code"], "{text}", text=note["message"]) for note in result["notes"])
    if arguments.json:
        steps.print_json(result)
    else:
        _print(result, shape_lines(suggested.anchors) if suggested else [])
    return 0


def _print(result: Summary, shapes: list[str]) -> None:
    from reviewer.reports.terminal import print_grid, say

    def grid(title: str, rows: list[Summary], keys: list[str], footer: Summary | None = None) -> None:
        def cells(row: Summary) -> list[str]:
            return [row["name"], *(figure(key).write(row[key]) for key in keys)]

        titles = [title, *(figure(key).title for key in keys)]
        print_grid(titles, [cells(row) for row in rows if row["objects"]], cells(footer) if footer else ())

    overall, anchors = result["overall"], counted(result["anchors_per_image"], "anchor")
    say(f"{result['anchors']['name']}: about {anchors} an image, positive from IoU {exact(result['iou'])}")
    if at := result["recall_at"]:
        say(f"Recall is at IoU {exact(at['iou'])} and confidence {confidence_text(at['conf'])}")
    keys = ["objects", "mean_best_iou", "matched", "no_anchor", "forced_only", "forced_share"]
    with_recall = [*keys, "recall"] if at else keys
    grid("Class", result["classes"], with_recall, overall | {"name": "all"})
    grid("Size at input", result["sizes"], with_recall)
    grid("Best IoU", result["best_iou"], [key for key in with_recall if key != "mean_best_iou"])
    if after := result["suggested"]:
        say("\n".join(["Suggested shapes, as width×height at the input:", *shapes]))
        grid("Anchors", [overall | {"name": "current"}, after["overall"] | {"name": "suggested"}], keys)
