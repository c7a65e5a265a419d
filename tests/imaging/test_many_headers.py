"""Reading many pictures' headers, with a helper process at the other end of the list."""

import pytest
from PIL import Image

from reviewer.core import both_ends
from reviewer.core.tasks import Task
from reviewer.imaging import headers
from reviewer.imaging.header import PictureError


@pytest.mark.parametrize("helper", ["ends first", "is killed", "is not started"])
def test_each_picture_gets_its_own_header(tmp_path, monkeypatch, helper):
    paths, started = [tmp_path / f"{width}.png" for width in range(1, 12)], []
    for width, path in enumerate(paths, 1):
        Image.new("L", (width, 20)).save(path)
    paths[1].unlink()
    paths[9].write_bytes(b"no picture")
    monkeypatch.setattr(both_ends, "CORES", 1 if helper == "is not started" else 2)
    monkeypatch.setattr(both_ends, "_WORTH_A_HELPER", 1)
    monkeypatch.setattr(both_ends, "_BATCH", 2)
    monkeypatch.setattr(both_ends, "Task", lambda *a, **k: started.append(Task(*a, **k)) or started[0])

    def progress(stage, done, total):
        if helper == "is killed":
            started[0].stop()
        elif started and done == 2:
            assert started[0].wait(60)
            paths[6].unlink()  # so only the helper can have read it

    found = headers.read_headers(paths, "Reading", progress)
    widths = [None if isinstance(each, PictureError) else each.stored_size[0] for each in found]
    assert widths == [1, None, 3, 4, 5, 6, 7, 8, 9, None, 11]
    assert "not a picture" in str(found[9])
