"""How predictions are matched to objects: see docs/engine.md. Private: `Evaluation` is the way in."""
