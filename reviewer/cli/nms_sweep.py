"""The sweep of NMS settings as text for a terminal."""

from reviewer.cli.terminal import print_grid, say
from reviewer.metrics.decisions.nms_sweep import SETTINGS, Sweep, Trial
from reviewer.metrics.nms.suppressor import ONLY_FURTHER
from reviewer.reports.figures import decimal, exact, percent
from reviewer.reports.nms_sweep import limit_text


def print_sweep(sweep: Sweep) -> None:
    """Settings that suppress nothing are left out."""

    def cells(trial: Trial) -> list[str]:
        f1 = percent(trial.f1) + "*" * (not trial.reachable)
        return [f"{trial.suppressed:,}", f1, decimal(trial.map), decimal(trial.map50_95)]

    both = zip(sweep.trials[: len(SETTINGS)], sweep.trials[len(SETTINGS) :], strict=True)
    rows = [[exact(own.nms), *cells(own), *cells(across)] for own, across in both if across.suppressed]
    figures = ["F1", "mAP", "mAP50–95"]
    titles = ["NMS", "By class:\nsuppressed", *figures, "Across classes:\nsuppressed", *figures]
    print_grid(titles, [["off", *cells(sweep.off) * 2], *rows])
    say(f"F1 is at each setting's own confidence for {sweep.goal}, and mAP at IoU {exact(sweep.iou)}.")
    if not all(trial.reachable for trial in (sweep.off, *sweep.trials)):
        say("* The goal is not reached.")
    say(ONLY_FURTHER)
    say(" ".join(limit_text(limit, any_class) for any_class, limit in sweep.no_effect_from.items()) + "\n")
