"""A .pt is run, and a model downloaded, only when the user names it. Stand-ins record what is imported."""

from pathlib import Path

import pytest

import reviewer
from reviewer import InputError
from reviewer.core.setup import Setup
from reviewer.core.source import Source
from reviewer.inference import permission
from reviewer.review.storage.bookmark import Bookmark
from tests.inference.networks import cats, checkpoint_at, final, pretend_package

HUB = """
def snapshot_download(name, local_files_only, **options):
    if not local_files_only:
        pathlib.Path(__file__).with_name("downloaded").write_text(name)
    raise OSError("no such model")
"""


@pytest.fixture
def checkpoint(tmp_path):
    (tmp_path / "weights").mkdir()
    return checkpoint_at(tmp_path / "weights" / "last.pt")


def refusal(*paths):
    with pytest.raises(InputError) as caught:
        reviewer.open_project(*paths)
    return caught.value


def review_of(labels, model):
    """A review file that names `model` as its predictions."""
    data = reviewer.load(labels)
    project = reviewer.Project(
        [data], Setup((Source(labels, Path(model)),), review=labels.parent / "a.review")
    )
    project.review.check(0)
    return labels.parent / "a.review"


def test_without_ultralytics_the_commands_are_given(tmp_path, checkpoint, monkeypatch):
    monkeypatch.setattr(permission, "find_spec", lambda name: None)
    message = refusal(cats(tmp_path), checkpoint).message
    assert f"yolo export model={checkpoint} format=onnx" in message
    assert f"yolo val model={checkpoint} data=data.yaml save_json=True" in message
    assert "[huggingface]" in refusal(tmp_path / "truth.json", "hf:some/model").message


def test_a_checkpoint_runs_only_by_name_and_its_crash_is_survived(tmp_path, checkpoint, monkeypatch, run):
    imported, labels = pretend_package(tmp_path, monkeypatch, "ultralytics", "os._exit(139)"), cats(tmp_path)
    assert refusal(review_of(labels, checkpoint)).code == "may-run-code"
    assert refusal(labels, checkpoint.parent).code == "may-run-code"
    assert run("evaluate", labels, checkpoint.parent).status == 2
    assert run("predict", checkpoint.parent, labels, "--out", tmp_path / "found.json").status == 2
    assert not imported.exists()
    result = run("evaluate", labels, checkpoint)
    assert (result.status, "last.pt crashed" in result.err, imported.exists()) == (3, True, True)


@pytest.mark.usefixtures("onnxruntime")
def test_a_folder_of_weights_stands_for_its_onnx_models(tmp_path, checkpoint, monkeypatch):
    imported = pretend_package(tmp_path, monkeypatch, "ultralytics", "")
    for name in ("epoch10", "epoch2"):
        final(checkpoint.with_name(f"{name}.onnx"))
    checkpoint_at(checkpoint.with_name("epoch2.pt"))
    project = reviewer.open_project(cats(tmp_path / "set"), checkpoint.parent)
    (note,) = [each for each in project.models[0].notes if each.code == "runs-left-out"]
    assert (project.names, note.values["names"], imported.exists()) == (
        ["epoch2", "epoch10"],
        ["last.pt"],
        False,
    )


def test_the_hub_is_reached_only_by_name(tmp_path, monkeypatch):
    for name, code in (("torch", ""), ("transformers", ""), ("huggingface_hub", HUB)):
        pretend_package(tmp_path, monkeypatch, name, code)
    labels, downloaded = cats(tmp_path), tmp_path / "packages" / "downloaded"
    assert (refusal(review_of(labels, "hf:some/model")).code, downloaded.exists()) == ("may-download", False)
    assert (refusal(labels, "hf:some/model").code, downloaded.read_text()) == ("no-download", "some/model")


def test_a_hub_name_is_stored_as_it_is(tmp_path):
    setup = Setup((Source(tmp_path / "truth.json", Path("hf:some/model-1.5"), tile=640),))
    assert Bookmark.from_json(Bookmark(setup).to_json(tmp_path), tmp_path).setup == setup
