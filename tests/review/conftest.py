import pytest

from tests.cli.conftest import run  # noqa: F401


@pytest.fixture(autouse=True)
def private_data_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "user-data"))


@pytest.fixture
def coco_masks(reference):
    return reference("pycocotools.mask")
