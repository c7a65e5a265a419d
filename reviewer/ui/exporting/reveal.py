"""Showing a file or a folder in the system's file manager. No shell sees its name."""

import sys
from pathlib import Path

from PySide6.QtCore import QDir, QProcess, QUrl
from PySide6.QtGui import QDesktopServices


def open_folder(folder: Path) -> bool:
    return QDesktopServices.openUrl(QUrl.fromLocalFile(str(folder.absolute())))


def reveal_command(file: Path, platform: str) -> tuple[str, list[str]] | None:
    """The program and arguments that select a file in its folder. Linux has none that every desktop knows."""
    if platform == "win32":
        return "explorer.exe", ["/select,", QDir.toNativeSeparators(str(file.absolute()))]
    return ("/usr/bin/open", ["-R", str(file.absolute())]) if platform == "darwin" else None


def show_in_folder(file: Path) -> bool:
    """Returns whether anything could be started."""
    command = reveal_command(file, sys.platform)
    return bool(command and QProcess.startDetached(*command)[0]) or open_folder(file.parent)
