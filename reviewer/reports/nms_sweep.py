"""The sweep of NMS settings as figures, and its advice in words."""

from dataclasses import asdict

from reviewer.core.setup import MIN_NMS, NMS_OFF
from reviewer.metrics.decisions.nms_sweep import Sweep
from reviewer.reports.figures import decimal, exact, percent
from reviewer.reports.summary import Summary

SCOPES = {False: "by class", True: "across classes"}


def advice(sweep: Sweep) -> str:
    off, best = sweep.off, sweep.best
    if best.nms is None:
        return "Leave NMS off: no setting does noticeably better."
    changes = [f"F1 goes from {percent(off.f1)} to {percent(best.f1)}"]
    if best.map is not None:
        changes.append(f"mAP from {decimal(off.map)} to {decimal(best.map)}")
        changes.append(f"mAP50–95 from {decimal(off.map50_95)} to {decimal(best.map50_95)}")
    return f"Use NMS {exact(best.nms)} {SCOPES[best.nms_any_class]}: {', '.join(changes)}."


def limit_text(no_effect_from: float, any_class: bool) -> str:
    scope = SCOPES[any_class].capitalize()
    if no_effect_from >= NMS_OFF:
        return f"{scope}, some boxes nearly coincide, so every setting has an effect."
    if no_effect_from <= MIN_NMS:
        return f"{scope}, nothing overlaps enough to be suppressed."
    return f"{scope}, it changes nothing from {no_effect_from:.2f} up."


def sweep_summary(sweep: Sweep) -> Summary:
    """`nms_sweep` in the JSON of `thresholds`."""
    return {
        "suggested": asdict(sweep.best),
        "advice": advice(sweep),
        "no_effect_from": {"by_class": sweep.no_effect_from[False], "any_class": sweep.no_effect_from[True]},
        "settings": [asdict(trial) for trial in (sweep.off, *sweep.trials)],
    }
