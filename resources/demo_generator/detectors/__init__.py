"""Two classical detectors. Each sees nothing but a picture's pixels."""

from . import colour, shape
from .detector import Detector

DETECTORS = (Detector("colour", colour.find_regions), Detector("shape", shape.find_regions))
