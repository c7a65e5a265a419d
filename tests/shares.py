"""A path with two leading slashes is written as a network path is, and outside Windows it is local."""

import os
from pathlib import Path

import pytest

posix_only = pytest.mark.skipif(os.name != "posix", reason="on Windows these would be real network paths")


def on_share(path):
    return Path(f"/{path}")
