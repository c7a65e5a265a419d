"""Work that fails, in a module that a helper process can import."""

import os
import time

import numpy as np


def killed(*_, **__):
    os._exit(9)


def stuck(*_, **__):
    time.sleep(600)


def out_of_memory(*_, **__):
    np.empty(2**62, np.uint8)


def bug(*_, **__):
    raise KeyError("a bug")
