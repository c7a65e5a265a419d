"""Bringing truth and predictions onto one list of images, one list of classes and one frame."""
