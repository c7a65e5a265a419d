import json
from dataclasses import dataclass

import pytest

from reviewer.cli import main
from tests.builders import one_of_each_error, saved


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)


@pytest.fixture
def run(capsys):
    def run(*words):
        try:
            status = main([str(word) for word in words])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run


@pytest.fixture
def files(tmp_path):
    """The truth and predictions of `one_of_each_error`."""
    return saved(one_of_each_error(), tmp_path / "in")
