"""Derived values, on a toy state. Nothing here needs Qt."""

import subprocess
import sys
import threading
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest

from reviewer.core.progress import no_progress
from reviewer.ui.state.derived import (
    Background,
    Reads,
    Recorded,
    Setting,
    derived,
    derived_by_value,
    recording,
)


@dataclass(frozen=True)
class Tile(Recorded):
    width: int = 3
    height: int = 4
    square: bool = False
    settings: dict = field(default_factory=dict)
    memo: dict = field(default_factory=dict)

    @property
    def sides(self):
        return self.width, self.width if self.square else self.height

    @derived
    def area(self):
        return self.sides[0] * self.sides[1]


def logged(function):
    """A derived value, and the results of each time that it was computed."""
    results = []
    return derived(lambda state: results.append(function(state)) or results[-1]), results


def through(value, *changes, tile=None):
    """The value after each change in turn."""
    tile = tile or Tile()
    return [value(tile := replace(tile, **change)) for change in changes]


def test_a_value_depends_on_just_what_it_last_read():
    twice, computed = logged(lambda tile: 2 * tile.area)
    changes = [{"square": True}, {"height": 5}, {"square": False}, {"height": 6}, {}]
    assert through(twice, *changes) == [18, 18, 30, 36, 36]
    assert computed == [18, 30, 36]


def test_what_was_read_under_a_condition_is_not_computed_once_that_fails():
    ratio = derived(lambda tile: tile.width / tile.height)
    guarded = derived(lambda tile: ratio(tile) if tile.height else None)
    assert through(guarded, {}, {"height": 0}) == [0.75, None]


@pytest.mark.parametrize(("kind", "times"), [(derived, 3), (derived_by_value, 2)])
def test_an_equal_result_spares_its_readers_only_by_value(kind, times):
    shape = kind(lambda tile: ["wide" if tile.width > tile.height else "tall"])
    title, computed = logged(lambda tile: shape(tile)[0])
    assert through(title, {}, {"width": 2}, {"width": 9}) == ["tall", "tall", "wide"]
    assert len(computed) == times


def test_an_older_state_keeps_its_own_values():
    old = Tile()
    assert (old.area, replace(old, width=5).area, old.area) == (12, 20, 12)


def test_a_failure_is_not_remembered():
    ratio, tile = derived(lambda tile: tile.width / tile.height), Tile(height=0)
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            ratio(tile)
    assert ratio(replace(tile, height=2)) == 1.5


def test_a_recording_holds_only_what_its_thread_reads_of_its_state():
    tile = Tile()
    with recording(tile, reads := Reads()):
        assert (tile.width, Tile().height) == (3, 4)
        with recording(tile, None):
            assert tile.height == 4
        (thread := threading.Thread(target=lambda: tile.height)).start()
        thread.join()
    assert [reads.are_same_in(replace(tile, **{side: 9})) for side in ("height", "width")] == [True, False]


def test_a_setting_has_a_default_and_disturbs_only_its_readers():
    scale, colour = Setting(1.5), Setting("red")
    scaled, computed = logged(lambda tile: tile.width * scale(tile))
    choices = [{}, {colour: "blue"}, {scale: 2.0}, {scale: float("2"), colour: "green"}]
    assert through(scaled, *({"settings": each} for each in choices)) == [4.5, 4.5, 6, 6]
    assert computed == [4.5, 6]


def test_a_background_value_comes_in_the_next_state_and_goes_when_its_inputs_change():
    cube = Background(lambda tile: (lambda _, side=tile.width: side**3) if tile.width else None)
    text, tile = derived(lambda tile: f"{cube(tile)}"), Tile()
    request = cube.request(tile)
    assert text(tile) == "None"
    request.result = request.work(no_progress)
    assert text(tile) == "None"
    assert through(text, {}, {"height": 9}, {"width": 2}, tile=tile) == ["27", "27", "None"]
    assert cube.request(replace(tile, width=0)) is None


def test_the_state_is_imported_without_qt():
    script = "import sys; sys.modules['PySide6'] = None; import reviewer.ui.state.snapshot"
    subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[2], check=True)
