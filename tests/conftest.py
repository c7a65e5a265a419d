"""Fixtures for every test, and the choice of which tests this machine can run."""

import importlib
import os
import sys
from pathlib import Path
from uuid import uuid4

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
os.environ.setdefault("PYTEST_QT_API", "pyside6")


def _import_failure(*modules):
    try:
        for module in modules:
            importlib.import_module(module)
    except ImportError as error:
        return str(error)
    return None


# A bare Linux server lacks libraries that Qt and OpenCV load, and pip cannot supply them.
NO_GRAPHICS = _import_failure("PySide6.QtWidgets", "cv2")
GRAPHICAL_FOLDERS = {"demo", "e2e", "imaging", "inference"}
pytest_plugins = [] if NO_GRAPHICS else ["pytestqt.plugin"]
collect_ignore = sorted(GRAPHICAL_FOLDERS) if NO_GRAPHICS and not os.environ.get("CI") else []


def pytest_terminal_summary(terminalreporter):
    if collect_ignore:
        terminalreporter.write_line(f"Skipped the tests in {', '.join(collect_ignore)}: {NO_GRAPHICS}")


@pytest.fixture(autouse=True)
def model_cache(tmp_path_factory, monkeypatch):
    """Each test has an empty cache of models' results, which is made only if it is used."""
    folder = tmp_path_factory.getbasetemp() / "caches" / uuid4().hex
    monkeypatch.setenv("REVIEWER_CACHE", str(folder))
    return folder


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    """No test reads the user's own reviews, or adds to them."""
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))


@pytest.fixture(scope="session")
def need():
    """`need(condition, reason)` skips a test that this machine cannot run. In CI it fails instead."""

    def check(condition, reason):
        if not condition:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)

    return check


@pytest.fixture(scope="session")
def public(need):
    """The folder of public datasets with known answers, which is read in place."""
    need((SHARED / "data").is_dir(), "the public datasets are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def onnxruntime():
    """It is not installed on a Python for which it has no wheels, so that is no failure even in CI."""
    if sys.version_info >= (3, 15):
        pytest.importorskip("onnxruntime", reason="onnxruntime has no wheels for this Python")


@pytest.fixture(scope="session")
def tiny(public, onnxruntime):
    """Small real exports of Ultralytics', and their datasets."""
    return public / "tiny-models"


@pytest.fixture(scope="session")
def reference(need):
    """Imports another evaluator. Some of them need OpenCV, and so its system libraries."""

    def load(name):
        failure = _import_failure(name)
        need(not failure, f"{name} cannot be imported: {failure}")
        return importlib.import_module(name)

    return load
