"""Measures the findings: how often they name a planted weakness or an innocent slice, and their speed.

Run it with `python -m tests.benchmarks.findings [SEED] [TRIALS]`. No two seeds share a trial.
"""

import sys

import reviewer
from reviewer.api.findings import findings_of
from tests.benchmarks.common import report, seconds, workload
from tests.planted import EFFECTS, KINDS, blamed_share, found_share

LEAST_FOUND, MOST_BLAMED = 0.9, 0.05
SIZES = (30, 100, 300, 1000)  # images


def honesty(seeds):
    print(f"  {len(seeds)} trials of 300 images each")
    for kind in KINDS:
        share = found_share(seeds, kind)
        verdict = "met" if share >= LEAST_FOUND else "MISSED"
        print(f"  planted {kind:10} in the first three {share:6.1%}  target {LEAST_FOUND:.0%}: {verdict}")
    for title, settings in {
        "nothing planted": {},
        "30 images": {"images": 30},
        "1,000 images": {"images": 1000},
        "images twice as unlike": {"correlation": 2},
        "a weak class planted": {"kind": "class"},
    }.items():
        share = blamed_share(seeds, **settings)
        verdict = "met" if share <= MOST_BLAMED else "MISSED"
        print(f"  {title:23} blames a slice {share:5.1%}  target {MOST_BLAMED:.0%}: {verdict}")


def limits(seeds):
    print(f"  in the first three, of {len(seeds)} trials, by effect and by images: {SIZES}")
    for kind in KINDS:
        for effect in (EFFECTS[kind] * part for part in (0, 0.25, 0.5, 1, 1.5)):
            shares = (found_share(seeds, kind, effect=effect, images=size) for size in SIZES)
            print(f"  {kind:10}{effect:6.1%} " + "".join(f"{share:6.0%}" for share in shares))


def speed(seed):
    for shape, scale in (("coco", 1), ("coco", 4), ("longtail", 1)):
        folder = workload(shape, seed, scale)
        project = reviewer.open_project(folder / "gt.json", folder / "dt.json")
        point = project.point(explain=True)
        took = seconds(lambda: findings_of(project, 0, point))  # noqa: B023
        report(f"findings on {shape}, {scale} times the images", took)


def main(seed=0, trials=400):
    first = seed * 1_000_000
    honesty(range(first, first + trials))
    limits(range(first, first + max(trials // 8, 1)))
    speed(seed)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
