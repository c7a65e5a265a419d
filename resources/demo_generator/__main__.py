"""Run as `python -m resources.demo_generator [OUT_DIR]`."""

import argparse
from pathlib import Path

from .dataset import write_demo

parser = argparse.ArgumentParser(
    prog="python -m resources.demo_generator", description="Regenerate the demo."
)
parser.add_argument(
    "out_dir",
    nargs="?",
    type=Path,
    default=Path(__file__).parents[1] / "demo",
    help="default: resources/demo",
)
folder = parser.parse_args().out_dir
write_demo(folder)
print(f"Wrote the demo to {folder}")
