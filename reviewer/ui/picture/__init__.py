"""One image at a time: the list of images, the picture, and its boxes."""
