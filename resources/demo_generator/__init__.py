"""Makes the built-in demo: synthetic sorting-belt pictures, their truth and two detectors' predictions."""
