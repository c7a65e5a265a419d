import pytest

from tests.arrangements import piled
from tests.builders import saved


@pytest.mark.parametrize("command", ["evaluate", "thresholds", "protocols"])
def test_a_pile_of_boxes_is_refused(run, tmp_path, command):
    result = run(command, *saved(piled(4000), tmp_path / "in"))
    assert (result.status, result.out) == (2, "")
    assert "image full.jpg: more than 10,000,000 pairs of boxes overlap" in result.err
