"""Pictures and their pixels. `header`, `request`, `frames` and `outlines` need no OpenCV."""
