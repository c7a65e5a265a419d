"""Pictures: their headers, orientation and pixels. Only `decode` and `simplifying` need OpenCV."""
