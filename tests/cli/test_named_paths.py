"""Every option that takes a path: it works on a share, and a file that cannot be read is an error."""

import pytest

from tests.builders import read_csv
from tests.shares import on_share, posix_only

_LOADING = ["--images", "--names", "--pred-names", "--class-map"]
_INPUTS = {
    "evaluate": [*_LOADING, "--thresholds", "--slice-by", "--verdicts"],
    "thresholds": _LOADING,
    "rank": _LOADING,
    "compare": [*_LOADING, "--thresholds", "--slice-by"],
    "protocols": [*_LOADING, "--thresholds"],
    "anchors": [*_LOADING, "--anchors"],
}


@pytest.mark.parametrize("suffix", [".csv", ".json", ".review"])
@pytest.mark.parametrize(
    ("command", "option"), [(command, option) for command, options in _INPUTS.items() for option in options]
)
def test_an_input_that_cannot_be_read_is_an_error(run, files, tmp_path, command, option, suffix):
    missing, wrong_kind = tmp_path / f"missing{suffix}", tmp_path / f"wrong{suffix}"
    wrong_kind.touch() if option == "--images" else wrong_kind.mkdir()
    for path in (missing, wrong_kind, files[0] / f"inside{suffix}", tmp_path / f"{'long' * 99}{suffix}"):
        result = run(command, *files, *files[1:] * (command == "compare"), option, path)
        assert (result.status, result.out) == (2, "")
        assert str(path) in result.err


@pytest.mark.parametrize("with_files", [False, True])
@pytest.mark.parametrize("option", _INPUTS["evaluate"])
def test_the_window_does_not_open_without_an_input(run, files, tmp_path, option, with_files):
    result = run(*files * with_files, option, tmp_path / "missing")
    assert result.status == 2
    assert "no such file" in result.err or "need the ground truth" in result.err


@posix_only
def test_inputs_and_outputs_on_a_share(run, files, tmp_path):
    share, files = on_share(tmp_path), [on_share(path) for path in files]
    (tmp_path / "map.yaml").write_text("cat: lion")
    (tmp_path / "names.txt").write_text("cat\ndog")
    reading = ["--class-map", share / "map.yaml", "--names", share / "names.txt", "--images", share]
    assert run("thresholds", *files, *reading, "--save", share / "t.json", "--csv", share / "t").status == 0
    writing = ["--csv", share / "report [1]", "--html", share / "report.html"]
    result = run("evaluate", *files, *reading, *writing, "--thresholds", share / "t.json", "--json").json
    assert (result["conf"], result["classes"][0]["name"]) == (None, "lion")
    assert read_csv(tmp_path / "report [1]/classes.csv")[0]["name"] == "lion"
    assert "lion" in (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "never overwritten" in run("evaluate", *files, "--html", files[1]).err

    anchors = ["anchors", files[0], "--image-size", "640x640"]
    assert run(*anchors, "--save", share / "a.json", "--targets", share / "targets.csv").status == 0
    assert run(*anchors, "--anchors", share / "a.json", "--json").json["anchors"]["name"] == "a.json"
    assert read_csv(tmp_path / "targets.csv")
