"""Tagging the selected boxes, or else the image."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QCheckBox, QWidget

from reviewer.core.notes import InputError
from reviewer.core.wording import counted
from reviewer.review.judging.review import AnyBox
from reviewer.review.tags import tag_name, tags_on
from reviewer.ui.review.commands import ReviewCommands
from reviewer.ui.review.dialogs import ask_name
from reviewer.ui.state.commands import Command, Menu
from reviewer.ui.state.snapshot import State
from reviewer.ui.state.store import Store
from reviewer.ui.tags.keys import KEYS, tags_by_key
from reviewer.ui.widgets.basics import configured, literal
from reviewer.ui.widgets.wording import capitalized, worded


def _can_tag(state: State) -> bool:
    return state.page in ("picture", "side") or (state.page == "gallery" and state.box is not None)


class TagCommands:
    def __init__(self, window: QWidget, store: Store, reviewing: ReviewCommands) -> None:
        self._window, self._store, self._reviewing = window, store, reviewing

    def menu(self) -> Menu:
        def by_key(key: str) -> Command:
            return Command(
                f"tag_{key.lower()}",
                "A tag in use",
                lambda: self.toggle(tags_by_key(self._store.state)[key], self._reviewing.in_sight()),
                key,
                _can_tag,
                repeats=False,
                applies=lambda state: key in tags_by_key(state),
                retitled=lambda state: literal(tags_by_key(state).get(key, "")),
            )

        ask = [
            Command("tag", "&Tag…", self.ask, "Ctrl+T", _can_tag),
            Command("tag_image", "Tag the &image…", partial(self.ask, True), "Ctrl+Shift+T", _can_tag),
        ]
        return Menu("Tags", [*ask, *map(by_key, KEYS)])

    def _images(self, boxes: Sequence[AnyBox]) -> list[int]:
        state = self._store.state
        return list(dict.fromkeys(map(state.image_of, boxes))) or [state.image]

    def ask(self, whole: bool = False) -> None:
        state, boxes = self._store.state, self._reviewing.in_sight()
        count = len(self._images(boxes))
        title = "Tag the &whole image" if count == 1 else f"Tag the {count:,} &whole images"
        choice = configured(QCheckBox(title), objectName="whole_images", checked=whole or not boxes)
        choice.setEnabled(bool(boxes))
        hints = {tag: f"key {key}" for key, tag in tags_by_key(state).items()}
        ask_name(
            self._window,
            "tag",
            list(dict.fromkeys([*hints, *state.tags])),
            "",
            lambda name: self.toggle(name, boxes, choice.isChecked()),
            hints,
            [choice],
        )

    def toggle(self, given: str, boxes: Sequence[AnyBox], whole: bool = False) -> None:
        """Takes the tag off if all of them have it, and otherwise puts it on."""
        state, runner = self._store.state, self._reviewing.runner
        try:
            name = tag_name(state.review, given)
        except InputError as error:
            self._store.said.emit(capitalized(worded(error)))
            return
        if whole or not boxes:
            images = self._images(boxes)
            on = name not in state.tags or not set(images) <= set(state.tags[name].images)
            done = runner.run(runner.session.tag_images, images, name, on)
            what = counted(len(images), "image")
        else:
            on = not all(name in tags_on(state.review, state.point, box) for box in boxes)
            done, what = runner.run(runner.session.tag, boxes, name, on), counted(len(boxes), "box", "boxes")
        if done:
            key = next((key for key, tag in tags_by_key(self._store.state).items() if tag == name), None)
            said = f"Tagged {what} “{name}”" + f". Its key is {key}" * bool(key)
            self._store.said.emit(said if on else f"Took “{name}” off {what}")
