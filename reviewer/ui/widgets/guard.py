"""Keeps exceptions out of Qt.

When a method that Qt calls raises, PySide leaves the exception pending. Every later call into Python then
fails without a word, until the program crashes.
"""

import sys
from collections.abc import Callable
from functools import wraps
from types import FunctionType
from typing import Any, TypeVar

Class = TypeVar("Class", bound=type)

# What is returned after a fault, by the methods that are guarded besides the event handlers.
_FALLBACKS = {"event": False, "eventFilter": False, "paint": None, "data": None}


def guarded(cls: Class) -> Class:
    """For a class that handles events or paints. What it raises then goes to `sys.excepthook`."""
    members = {name: each for base in reversed(cls.__mro__) for name, each in vars(base).items()}
    for name, member in members.items():
        if isinstance(member, FunctionType) and (name.endswith("Event") or name in _FALLBACKS):
            setattr(cls, name, _reporting(member, _FALLBACKS.get(name)))
    return cls


def _reporting(method: Callable[..., Any], fallback: object) -> Callable[..., Any]:
    @wraps(method)
    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return method(*arguments, **keywords)
        except Exception as error:
            sys.excepthook(type(error), error, error.__traceback__)
            return fallback

    return call
