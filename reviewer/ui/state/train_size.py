"""The longer side that pictures are resized to for training. The audit and its reports measure at it."""

from reviewer.core.setup import DEFAULT_TRAIN_SIZE
from reviewer.ui.state.derived import Setting

TRAIN_SIZE = Setting(DEFAULT_TRAIN_SIZE)
