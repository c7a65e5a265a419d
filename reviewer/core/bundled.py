"""Files that ship with the program."""

from pathlib import Path

from reviewer.core.setup import Setup
from reviewer.core.source import Source

_PACKAGE = Path(__file__).resolve().parent.parent


def resource(name: str) -> Path:
    """A path under `resources`, which is inside the package in a wheel and beside it in a checkout."""
    installed = _PACKAGE / "resources"
    return (installed if installed.is_dir() else _PACKAGE.parent / "resources") / name


def demo_setup() -> Setup:
    """The built-in synthetic example, with its two detectors."""
    demo = resource("demo")
    sources = (Source(demo / "truth.json", demo / f"{kind}-detector.json") for kind in ("colour", "shape"))
    return Setup(tuple(sources), slice_by=demo / "conditions.csv")


def is_demo(setup: Setup) -> bool:
    return setup.sources == demo_setup().sources
