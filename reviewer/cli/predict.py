"""Run a model on a truth's pictures, or on a folder of pictures, and write COCO results."""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from reviewer.api.commands import predict
from reviewer.cli import options, steps


def add_arguments(parser: ArgumentParser) -> None:
    parser.usage = "%(prog)s MODEL SOURCE --out FILE [options]"
    add = parser.add_argument
    add("model", metavar="MODEL", type=Path, help="an .onnx or .pt file, a Hugging Face folder, or hf:NAME")
    add("source", metavar="SOURCE", type=Path, help="a ground truth, a folder of pictures, or one picture")
    add("--out", metavar="FILE", type=Path, required=True, help="the JSON file to write")
    add("--json", action="store_true", help="print one JSON object in place of the summary")
    options.add_model(parser)
    add = parser.add_argument_group("input").add_argument
    add("--pred-names", metavar="FILE", type=Path, help="the model's class names, if its file has none")
    add("--pred-format", metavar="WORD", help="how the model numbers its classes, such as coco-91")
    add("--split", metavar="NAME", help="the truth's split (default: the validation split)")
    add("--images", metavar="DIR", type=Path, help="where the truth's pictures are, if not found beside it")
    add("--names", metavar="FILE", type=Path, help="class names for the truth's numbered classes")
    add("--gt-format", metavar="FORMAT", help="the truth's format, if it is not recognised")
    add("--gt-columns", metavar="NAMES", help="the columns of a truth that is a table")
    add("--encoding", metavar="NAME", help=options.ENCODING_HELP)


def run(arguments: Namespace) -> int:
    result = steps.call(predict, arguments)
    if not arguments.json:
        print(steps.printable(f"Model: {result.model}\n{result}"))
    return 0
