"""Pictures: their headers, orientation and pixels. Only `decode` needs OpenCV."""
