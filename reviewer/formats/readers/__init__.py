"""The readers. Each has `read(request: Request) -> Labels` and a line in `registry.py`."""
