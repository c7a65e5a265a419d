"""A list of classes whose lines start with numbers, which may be indexes or part of the names."""

import pytest

from tests.formats.scene import folder, load, objects


def names_of(root, listed, numbers):
    rows = "".join(f"{number} 0.{place + 2} 0.5 0.1 0.1\n" for place, number in enumerate(numbers))
    data = load(folder(root, {"a.txt": rows, "classes.txt": "\n".join(listed)}))
    return [box[1] for box in sorted(objects(data), key=lambda box: box[2])]


@pytest.mark.parametrize(
    "listed",
    [
        ["1 star", "2 star", "3 star"],
        ["1 euro", "2 euro"],
        ["1 Star", "2 stars"],
        ["0 pennies", "1 penny", "2 pennies"],
        ["1 finger up", "2 fingers up", "3 thumbs"],
    ],
)
def test_the_number_is_part_of_the_name(tmp_path, listed):
    assert names_of(tmp_path, listed, range(len(listed))) == listed


@pytest.mark.parametrize(
    ("listed", "numbers"),
    [
        (["0 person", "1 car"], [0, 1]),
        (["1 person", "2 car"], [1, 2]),
        (["1 person", "2 car"], [0, 1]),
        (["0 N/A", "1 person", "2 N/A", "3 car"], [1, 3]),
        (["0: person", "1: car", "2: car"], [0, 2]),
    ],
)
def test_the_number_is_an_index(tmp_path, listed, numbers):
    assert names_of(tmp_path, listed, numbers) == ["person", "car"]
