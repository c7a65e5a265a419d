"""Greedy non-maximum suppression (NMS) of the predictions. `Evaluation` imports it only when it is used."""
