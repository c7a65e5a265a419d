"""Results are kept by model, settings and picture content."""

import os
import shutil
import sqlite3

import numpy as np
import pytest

import reviewer
from reviewer.inference import cache, run
from reviewer.inference.detections import About
from reviewer.inference.identity import run_key
from reviewer.inference.options import Settings
from reviewer.inference.pictures import Found
from tests.inference.networks import cats, final, network, picture


def from_cache(model, pictures, **options):
    return reviewer.predict(model, pictures, pictures.parent / "found.json", **options).from_cache


@pytest.mark.usefixtures("onnxruntime")
def test_an_interrupted_run_resumes_and_only_changed_pictures_are_run_again(tmp_path, monkeypatch):
    cats(tmp_path / "set", 5)
    model, pictures, stages = final(tmp_path / "best.onnx"), tmp_path / "set/images", []

    def interrupt(stage, done, total):
        if stage.startswith("Running") and done == 3:
            stages.append(stage)
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        from_cache(model, pictures, progress=interrupt)
    assert (stages[0][:27], stages[0][-7:]) == ("Running best.onnx: 3 of 5, ", " s left")
    assert [path.name for path in (tmp_path / "set").iterdir() if "found" in path.name] == []
    for path in pictures.iterdir():
        os.utime(path, (1e9, 1e9))
    assert from_cache(model, pictures) == 3
    picture(pictures / "0.png", colour=(9, 9, 9))
    assert from_cache(model, pictures) == 4
    monkeypatch.setattr(run, "Task", None)  # so no model can be started
    assert (
        from_cache(shutil.copy(model, tmp_path / "copy.onnx"), shutil.copytree(pictures, tmp_path / "moved"))
        == 5
    )


def test_the_key_follows_the_weights_the_settings_and_the_files_beside_them(tmp_path):
    path, keys = tmp_path / "best.onnx", []

    def note(**settings):
        with cache.Cache() as kept:
            keys.append(run_key("onnx", path, Settings(**settings), kept))

    for value in (0, 1):
        (tmp_path / "weights.bin").unlink(missing_ok=True)
        outputs = {"output": np.full(2000, value, np.float32)}
        network(path, outputs, save_as_external_data=True, location="weights.bin")
        note()
    (tmp_path / "config.json").write_bytes(b"{}")
    note(), note(tile=64), note(pixels="0-1"), final(path), note(), note()
    assert (len(set(keys)), keys[-1]) == (6, keys[-2])


def test_the_run_that_was_used_longest_ago_makes_room(monkeypatch):
    monkeypatch.setattr(cache, "MOST_BYTES", 400_000)
    found = Found(np.random.default_rng(0).bytes(10_000))
    clock = iter(range(100))
    monkeypatch.setattr(cache.time, "time", lambda: next(clock))
    with cache.Cache() as kept:
        for name, pictures in (("old", 12), ("unused", 12), ("new", 12), ("huge", 60)):
            kept.about("old")
            kept.keep_about(name, About(name))
            for number in range(pictures):
                kept.keep_found(name, str(number), found)
            assert kept.path.stat().st_size <= 400_000
            if name == "new":
                assert [kept.found(each, "0") for each in ("old", "unused", "new")] == [found, None, found]
        assert (kept.found("huge", "0"), kept.found("huge", "59")) == (None, found)


def test_a_damaged_cache_is_started_again(model_cache):
    with cache.Cache() as kept:
        pass
    kept.path.write_bytes(b"damaged" * 1000)
    with cache.Cache() as kept:
        kept.keep_found("run", "picture", Found())
        assert (kept.problem, kept.found("run", "picture"), kept.path.parent) == ("", Found(), model_cache)


def test_a_read_only_cache_gives_what_it_has(monkeypatch):
    with cache.Cache() as kept:
        kept.keep_about("run", About("a model"))
        kept.keep_found("run", "old", Found())
    connect = sqlite3.connect
    monkeypatch.setattr(sqlite3, "connect", lambda path, **_: connect(f"{path.as_uri()}?mode=ro", uri=True))
    with cache.Cache() as kept:
        kept.keep_found("run", "new", Found())
        assert kept.about("run").description == "a model"
        assert (kept.found("run", "old"), kept.found("run", "new")) == (Found(), None)
        assert "readonly" in kept.problem


@pytest.mark.usefixtures("onnxruntime")
def test_a_model_runs_without_a_cache(tmp_path, monkeypatch):
    labels = cats(tmp_path)
    monkeypatch.setenv("REVIEWER_CACHE", str(labels / "below a file"))
    result = reviewer.evaluate(labels, final(tmp_path / "best.onnx"))
    assert (result.tp, "no-cache" in [note.code for note in result.notes]) == (3, True)


def test_the_time_left():
    assert [run.time_text(each) for each in (0.2, 42, 200, 9000)] == ["1 s", "42 s", "3 min", "2.5 h"]
