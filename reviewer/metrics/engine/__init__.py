"""How predictions are matched to objects. `Evaluation` is the way in."""
