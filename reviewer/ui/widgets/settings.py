"""What the window remembers between runs. None of it affects a figure."""

import json
from pathlib import Path

import msgspec
from PySide6.QtCore import QByteArray, QSettings

from reviewer.core.setup import Setup, upgraded
from reviewer.formats.io.files import absolute

_MOST_RECENT = 8


def settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "detection-reviewer", "window")


def text_setting(key: str, default: str = "") -> str:
    return str(settings().value(key, default))


def bytes_setting(key: str) -> QByteArray:
    value = settings().value(key)
    return value if isinstance(value, QByteArray) else QByteArray()


def recent() -> list[Setup]:
    """Newest first, each with the operating point that it was left at."""
    try:
        stored = json.loads(text_setting("recent", "[]"), object_hook=upgraded)
        return msgspec.convert(stored, list[Setup], dec_hook=lambda kind, text: Path(text))
    except (ValueError, msgspec.ValidationError):
        return []


def remember(setup: Setup) -> None:
    def paths(entry: Setup) -> list[tuple[str, str | None]]:
        return [
            (_portable(source.gt), _portable(source.pred) if source.pred else None)
            for source in entry.sources
        ]

    entries = [setup, *(entry for entry in recent() if paths(entry) != paths(setup))][:_MOST_RECENT]
    settings().setValue("recent", msgspec.json.encode(entries, enc_hook=_portable).decode())


def _portable(path: Path) -> str:
    return str(absolute(path)).encode(errors="replace").decode()


def reset() -> None:
    """Forgets everything but the recent files."""
    stored = settings()
    for key in stored.allKeys():
        if key != "recent":
            stored.remove(key)
