"""Seeded random use of the Summary and Dataset pages, on data that has splits, pictures and twins."""

import os

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractButton

import reviewer
from reviewer.ui.dataset.cards import Card
from reviewer.ui.dataset.tiles import TileGrid
from tests.e2e.monkey import Monkey, datasets
from tests.e2e.test_monkey import FIRST, STOP, let_loose
from tests.e2e.two_splits import two_splits


class AuditMonkey(Monkey):
    def weights(self):
        own = {self.go_to_page: 7, self.click_on_page: 9, self.click_tile: 4, self.click_table: 9}
        return super().weights() | own | {self.press: 7, self.move_dock: 2, self.load: 1}

    def go_to_page(self):
        self.window.menus.actions[page := self.random.choice(["summary", "dataset", "dataset"])].trigger()
        if self.random.random() < 0.7:
            self.settle()
        return page

    def click_on_page(self):
        page = self.window.centre
        buttons = [each for each in self.on_show(QAbstractButton) if not self._waits(each)]
        if widget := self.any_of(
            [each for each in (*buttons, *self.on_show(Card)) if page.isAncestorOf(each)]
        ):
            self.user.click(widget)
        return widget and widget.accessibleName()

    def click_tile(self):
        if grid := self.any_of(
            [each for each in self.on_show(TileGrid) if each.count and each.caption_lines]
        ):
            grid.setFocus()
            self.user.click(grid.viewport(), QPoint(self.random.randrange(1, grid.width()), 40))
            self.user.qtbot.keyClick(grid, Qt.Key.Key_Return)
        return grid and grid.objectName()

    def screen(self):
        shown = super().screen()
        grids = [grid for grid in self.on_show(TileGrid) if grid.count]
        return shown | {"tiles": [(grid.count, grid.tiles[0].image, grid.tiles[0].box) for grid in grids]}


@pytest.mark.parametrize("seed", range(FIRST, STOP if "MONKEY_SEEDS" in os.environ else 1))
def test_random_use_of_the_audit_leaves_nothing_stale(start, tmp_path, seed):
    (source,) = two_splits(tmp_path / "pets").sources
    pets = [reviewer.load(source.gt, source.pred)]
    let_loose(AuditMonkey(start(pets[0]), [pets, pets, pets, datasets(tmp_path)[0]], seed), seed, 60)
