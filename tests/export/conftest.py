import pytest

from tests.cli.conftest import run  # noqa: F401
from tests.export.datasets import read_dataset, rounded


@pytest.fixture
def read(reference):
    """Reads an export as its trainer would, COCO through pycocotools. Gives its splits and its numbers."""

    def read(folder, kind):
        splits, numbers = read_dataset(folder, kind, reference("pycocotools.coco").COCO)
        return rounded(splits), numbers

    return read
