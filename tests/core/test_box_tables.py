import numpy as np

from reviewer.core.dataset import Objects, Predictions


def objects(count, **more):
    rows = np.arange(count)
    return Objects(rows, rows + 10, np.outer(rows, np.ones(4)), rows * 2.0, rows == 1, rows == 2, **more)


def test_taking_rows_keeps_every_column():
    taken = objects(3, area_stated=np.array([4, 0, 1])).take(np.array([2, 0]))
    columns = [taken.image, taken.label, taken.xywh[:, 3], taken.area, taken.difficult, taken.area_stated]
    assert [each.tolist() for each in columns] == [[2, 0], [12, 10], [2, 0], [4, 0], [True, False], [1, 4]]


def test_taking_rows_keeps_what_is_not_a_column():
    found = Predictions(np.zeros(2, int), np.zeros(2, int), np.ones((2, 4)), np.ones(2), scored=False)
    assert (len(found.take(slice(1))), found.take(slice(1)).scored) == (1, False)


def test_a_column_of_only_one_table_survives_joining():
    plain, shaped = objects(2), objects(1, area_stated=np.array([2]))
    assert plain.concat(shaped).area_stated.tolist() == [0, 0, 2]
    assert shaped.concat(plain).area_stated.tolist() == [2, 0, 0]
    assert plain.concat(shaped).label.tolist() == [10, 11, 10]
    assert plain.concat(plain).area_stated is None
