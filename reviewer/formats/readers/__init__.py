"""One module per format. Each has `read(request: Request) -> Labels` and a line in `registry`."""
