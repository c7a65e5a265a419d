"""Files that ship with the program."""

from pathlib import Path

from reviewer.core.source import Source

_PACKAGE = Path(__file__).resolve().parent.parent


def resource(name: str) -> Path:
    """A path under `resources`, which is inside the package in a wheel and beside it in a checkout."""
    installed = _PACKAGE / "resources"
    return (installed if installed.is_dir() else _PACKAGE.parent / "resources") / name


def demo_source() -> Source:
    """The built-in synthetic example."""
    return Source(resource("demo/truth.json"), resource("demo/colour-detector.json"))
