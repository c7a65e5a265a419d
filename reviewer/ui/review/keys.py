"""Buttons that name the review's keys, and do what those do."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtWidgets import QGridLayout, QSizePolicy

from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import button, configured, scaled

Keys = Mapping[str, tuple[str, str]]  # by the name of a command, its text and its tooltip
_STYLE = """
QPushButton { text-align: left; border: 1px solid transparent; border-radius: 4px; padding: 3px 4px; }
QPushButton:hover { background: palette(mid); }
QPushButton:focus { border-color: palette(highlight); }
"""


def key_grid(store: Store, keys: Keys, prefix: str = "") -> QGridLayout:
    """`prefix` starts their object names."""
    grid = QGridLayout()
    grid.setSpacing(0)
    for nth, (name, (text, hint)) in enumerate(keys.items()):
        key = button(text, partial(store.command_wanted.emit, name), hint)
        configured(key, objectName=prefix + name, styleSheet=_STYLE, font=scaled(key.font(), 0.92))
        key.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        grid.addWidget(key, *divmod(nth, 2))
    return grid
