import pytest

from tests.cli.conftest import run  # noqa: F401


@pytest.fixture
def coco_masks(reference):
    return reference("pycocotools.mask")
