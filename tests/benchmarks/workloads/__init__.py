"""Synthetic COCO files at the size of real benchmarks. They measure speed, and say nothing about any model.

python -m tests.benchmarks.workloads NAME FOLDER [SEED [SCALE]]
"""
