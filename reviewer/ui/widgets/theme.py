"""Light and dark looks, and the colour of each outcome."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPalette
from PySide6.QtWidgets import QApplication

from reviewer.core.bundled import resource
from reviewer.metrics.outcomes import Outcome
from reviewer.reports.figures import COLOURS, COLOURS_ON_WHITE, SERIES_COLOURS
from reviewer.ui.widgets.settings import settings, text_setting

SCHEMES = ("system", "light", "dark")
Role = QPalette.ColorRole

_LIGHT_AND_DARK = {
    (Role.Window, Role.ToolTipBase): ("#f1f3f6", "#23262d"),
    (Role.Base,): ("#ffffff", "#1a1c21"),
    (Role.AlternateBase,): ("#f7f8fa", "#1f2228"),
    (Role.Button,): ("#fbfcfd", "#31353e"),
    (Role.WindowText, Role.Text, Role.ButtonText, Role.ToolTipText): ("#1c2027", "#e6e8ec"),
    (Role.PlaceholderText,): ("#636b78", "#9aa1ad"),
    (Role.Mid, Role.Midlight): ("#d5d9e0", "#3a3f49"),
    (Role.Highlight, Role.Accent, Role.Link): ("#6a4be0", "#9a80f8"),
    (Role.HighlightedText,): ("#ffffff", "#14151a"),
}

# In terms of the palette, so that it also suits an application that we do not own.
STYLE_SHEET = f"""QDockWidget {{ titlebar-close-icon: url("{resource("icons/close.svg").as_posix()}");
    titlebar-normal-icon: url("{resource("icons/float.svg").as_posix()}"); }}"""
STYLE_SHEET += """
QMainWindow::separator { background: palette(window); width: 5px; height: 5px; }
QToolBar { border: 0; border-bottom: 1px solid palette(mid); padding: 3px 6px; spacing: 5px; }
QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 2px 5px; }
QToolButton:hover { background: palette(mid); }
QToolButton:focus, QPushButton[flat="true"]:focus { border: 1px solid palette(highlight); }
QToolButton::menu-indicator { image: none; }
QToolButton[chip="true"] { border: 1px solid palette(highlight); border-radius: 10px; padding: 1px 8px; }
QToolButton[tight="true"] { padding: 2px 0; }
QToolButton[option="true"] { border-color: palette(mid); }
QToolButton[option="true"]:checked { border-color: palette(highlight); background: palette(base);
    font-weight: 600; }
QToolButton[option="true"]:focus { background: palette(mid); }
QDockWidget { font-weight: 600; }
QDockWidget::title { padding: 3px 6px; background: palette(window); }
QTabBar::tab { padding: 5px 9px; border: 0; border-bottom: 2px solid transparent;
    color: palette(placeholder-text); }
QTabBar::tab:selected { border-bottom-color: palette(highlight); color: palette(text); }
QTabBar::tab:hover, QTabBar::tab:selected:focus { background: palette(mid); color: palette(text); }
QCheckBox::indicator:unchecked { width: 12px; height: 12px; background: palette(base);
    border: 1px solid palette(placeholder-text); }
QCheckBox::indicator:unchecked:focus { border-color: palette(highlight); }
QSlider:focus { background: palette(mid); }
QTableView { border: 1px solid palette(mid); }
QHeaderView::section { background: palette(base); color: palette(placeholder-text); padding: 3px 5px;
    border: 0; border-bottom: 1px solid palette(mid); }
QLabel[quiet="true"], QToolButton[quiet="true"] { color: palette(placeholder-text); }
QFrame[card="true"] { background: palette(base); border: 1px solid palette(mid); border-radius: 6px; }
QFrame[banner="true"] { background: palette(base); border-left: 4px solid palette(highlight); }
QDialogButtonBox { dialogbuttonbox-buttons-have-icons: 0; }
QStatusBar::item { border: 0; }
"""


def install() -> None:
    QApplication.setStyle("Fusion")
    QApplication.styleHints().colorSchemeChanged.connect(lambda: _apply())
    _apply()


def choose(scheme: str) -> None:
    settings().setValue("scheme", scheme)
    _apply()


def chosen() -> str:
    return text_setting("scheme", "system")


def _apply() -> None:
    scheme = chosen()
    dark = (
        QApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        if scheme == "system"
        else scheme == "dark"
    )
    palette = QPalette(QColor(_LIGHT_AND_DARK[Role.Button,][dark]))
    for roles, colours in _LIGHT_AND_DARK.items():
        for role in roles:
            palette.setColor(role, QColor(colours[dark]))
    for role in (Role.WindowText, Role.Text, Role.ButtonText):
        palette.setColor(QPalette.ColorGroup.Disabled, role, QColor("#6b717c" if dark else "#a3a9b3"))
    QApplication.setPalette(palette)


def colour(role: QPalette.ColorRole, opacity: float = 1.0) -> QColor:
    return faded(QApplication.palette().color(role), opacity)


def faded(base: QColor | str, opacity: float) -> QColor:
    result = QColor(base)
    result.setAlphaF(result.alphaF() * opacity)
    return result


def outcome_ink(outcome: Outcome) -> QColor:
    """An outcome's colour as text, darkened where it must be read on white."""
    colours = COLOURS if colour(Role.Base).lightness() < 128 else COLOURS_ON_WHITE
    return QColor(colours.get(outcome, colours[Outcome.IGNORED]))


def series(index: int) -> QColor:
    return QColor(SERIES_COLOURS[index % len(SERIES_COLOURS)])
