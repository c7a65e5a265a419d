"""The parts that the Review dock and the Labelling dock share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QProgressBar

from reviewer.core.arrays import Bools
from reviewer.core.wording import counted
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.widgets.basics import Line, configured, tool_button


class ReviewProgress:
    """Each dock lays these out in its own way. `bar_title` says what its bar counts."""

    def __init__(self, store: Store, images: Line, bar_title: str) -> None:
        run = store.command_wanted.emit
        self.images = images
        self.bar = configured(QProgressBar(), accessibleName=bar_title, textVisible=False, fixedHeight=6)
        self.only = configured(QCheckBox("Unreviewed"), focusPolicy=Qt.FocusPolicy.TabFocus)
        self.only.setToolTip("List only what has no verdict yet (U)")
        self.only.clicked.connect(lambda: run("unreviewed"))
        self.unfit = tool_button(
            "Verdicts that no longer fit", lambda: run("verdicts"), "List them", chip=True
        )

    def show_state(self, state: State) -> None:
        checked, unfit = state.review.checked, len(state.review.unfit)
        self.images.setText(f"{checked.sum():,} of {counted(len(checked), 'image')} checked")
        self.only.setChecked(state.listing.unreviewed)
        self.unfit.setText(counted(unfit, "verdict no longer fits", "verdicts no longer fit"))
        self.unfit.setVisible(bool(unfit))

    def show_done(self, done: Bools) -> None:
        self.bar.setRange(0, max(len(done), 1))
        self.bar.setValue(int(done.sum()))
