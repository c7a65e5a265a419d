"""Results as text for a terminal."""

import shutil
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from reviewer.metrics.errors.slices import Slicing
from reviewer.metrics.evaluation import Evaluation
from reviewer.metrics.point import OperatingPoint
from reviewer.reports.columns import records
from reviewer.reports.comparison import CHANGE_TITLES, Compared, class_delta_table
from reviewer.reports.figures import FIGURES, confidence_text, decimal, exact, figure, printable, words
from reviewer.reports.summary import SIDE_BY_SIDE, STANDARD_MAPS, Summary, sizes_text
from reviewer.reports.tables import COUNT_COLUMNS, RATES, classes_in_use, slice_table
from reviewer.reports.thresholds import rate_text, threshold_remark, threshold_sentence

_TEXT_COLUMNS = {"Remark", "Rules", "Slice", "Verdict"}  # besides the first


def say(text: str = "") -> None:
    print(printable(text))


def print_grid(titles: Sequence[str], rows: Iterable[Sequence[str]], footer: Sequence[str] = ()) -> None:
    """Figures are never cut short to fit: only a long text column wraps."""
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for title in titles:
        is_text = title in (titles[0], *_TEXT_COLUMNS)
        room = max(shutil.get_terminal_size().columns - 70, 45) if is_text else None
        grid.add_column(Text(title), justify="left" if is_text else "right", max_width=room, overflow="fold")
    for row in rows:
        grid.add_row(*(Text(printable(value)) for value in row))
    if footer:
        grid.add_row(*map(Text, footer), style="bold")
    say()
    Console(file=sys.stdout, width=1000).print(grid)
    say()


def print_records(rows: Iterable[Summary], keys: Sequence[str], footer: Summary | None = None) -> None:
    def cells(row: Summary) -> list[str]:
        return [figure(key).write(row[key]) for key in keys]

    print_grid([figure(key).title for key in keys], map(cells, rows), cells(footer) if footer else ())


def _listed(figures: Mapping[str, float | None], write: Callable[[float | None], str] = decimal) -> str:
    return "  ".join(f"{words(name)} {write(value)}" for name, value in figures.items())


def print_setting(evaluation: Evaluation, point: OperatingPoint) -> None:
    say(sizes_text(evaluation))
    conf = confidence_text(point.conf)
    say(f"Protocol {evaluation.protocol.name}, IoU {exact(point.iou)}, confidence {conf}")


def print_summary(evaluation: Evaluation, point: OperatingPoint, figures: Summary) -> None:
    print_setting(evaluation, point)
    total = figures | {"name": "all", "objects": point.tp + point.fn}
    total |= {name[1:]: figures[name] for name in ("map", *STANDARD_MAPS)}
    rows = [figures["classes"][label] for label in classes_in_use(evaluation)]
    print_records(rows, ("name", *COUNT_COLUMNS, "ap", "ap50", "ap75", "ap50_95"), total)
    rates = (FIGURES[key].write(figures[key]) for key in ("miss_rate", "false_alarm_rate"))
    say("Miss rate {}, false-alarm rate {}".format(*rates))
    errors = figures["errors"]
    say(f"FP        {_listed(errors['fp'], str)}")
    say(f"FN        {_listed(errors['fn'], str)}")
    say(f"mAP cost  {_listed(errors['map_cost'])}")
    for name in ("coco", "lvis"):
        official = list(figures.get(name, {}).items())
        for start in range(0, len(official), 6):
            say(f"{name.upper() if not start else '':10}{_listed(dict(official[start : start + 6]))}")


def print_reviewed(figures: Summary) -> None:
    reviewed = figures["reviewed"]
    rows = [
        [FIGURES[key].title, *(FIGURES[key].write(side[key]) for side in (figures, reviewed))]
        for key in SIDE_BY_SIDE
    ]
    print_grid(["Figure", "Original", "Reviewed"], rows)
    say(f"Verdicts  {_listed(reviewed['verdicts'], str)}")
    say(reviewed["caveat"])


def print_slices(point: OperatingPoint, cuts: Mapping[str, Callable[[], Slicing]]) -> None:
    table = slice_table(point, cuts)
    print_records(records(table), list(table))


def print_thresholds(result: Summary) -> None:
    def cells(row: Summary) -> list[str]:
        rates = [rate_text(row, name) for name in RATES]
        return [row["name"], f"{row['objects']:,}", exact(row["conf"]), *rates, threshold_remark(row)]

    say(threshold_sentence(result))
    titles = ["Class", "Objects", "Confidence", "Precision", "Recall", "F1", "Remark"]
    rows = [cells(row) for row in result["classes"] if row["objects"]]
    print_grid(titles, rows, cells(result["overall"] | {"name": "all at one confidence"}))
    error = decimal(result["calibration_error"])
    say(f"IoU {exact(result['iou'])}. Brackets hold 95% intervals.")
    say(f"At the overall confidence, the calibration error is {error}.")


def print_comparison(compared: Compared) -> None:
    points = (compared.changes.a, compared.changes.b)
    say(compared.verdict)
    for side, name, point in zip("AB", compared.names, points, strict=True):
        say(f"{side}: {name}, at confidence {confidence_text(point.conf)}")
    deltas = compared.delta_table()
    print_records(records(deltas), list(deltas))
    found = "Objects found by both {both:,}, only A {only_a:,}, only B {only_b:,}, neither {neither:,}"
    say(found.format(**compared.changes.objects))
    for kind, reasons in compared.change_counts().items():
        say(f"{CHANGE_TITLES[kind].capitalize():18}{sum(reasons.values()):>7,}  {_listed(reasons, str)}")
    classes = [row for row in records(class_delta_table(compared.models, points)) if row["objects"]]
    print_records(classes, ("name", "objects", "ap50_95_a", "ap50_95_b", "ap50_95_delta"))
