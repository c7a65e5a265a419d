"""The small inputs in ../shared/cases, each in a layout that real projects use, and what they must give."""

import json

import pytest

from tests.conftest import SHARED

KINDS = ("names", "path", "records", "rows", "shapes", "split", "table", "text")


@pytest.mark.parametrize("kind", KINDS)
def test_each_case_gives_its_figures(run, need, monkeypatch, subtests, kind):
    folders = sorted((SHARED / "cases").glob(f"{kind}-*"))
    need(folders, "the small inputs are not in ../shared/cases")
    for folder in folders:
        monkeypatch.chdir(folder)
        for each in json.loads((folder / "case.json").read_text("utf-8"))["runs"]:
            with subtests.test(folder.name, arguments=each["args"]):
                figures, expected = run("evaluate", *each["args"], "--json").json, each["expect"]
                if note := expected.pop("note", None):
                    assert note in [given["code"] for given in figures["notes"]]
                assert {key: figures[key] for key in expected} == expected
