"""Commands as data. Features describe theirs, and the shell makes the menus, keys and F1 list from them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from reviewer.ui.state.snapshot import State

SEPARATOR = None
EXPORT = "&Export"  # the entries of a feature's menu with this title are listed under File too


@dataclass(frozen=True)
class Command:
    name: str  # its action's object name is this with `_action`
    title: str  # `&` marks the mnemonic
    run: Callable[[], object]
    keys: str = ""  # in Qt's spelling, with spaces between them
    enabled: Callable[[State], bool] | None = lambda state: (
        True
    )  # for the open data; None if it needs no data
    checked: Callable[[], bool] | None = None  # asked when the state changes, and when its menu opens
    repeats: bool = True  # while its key is held
    applies: Callable[[State], bool] | None = None  # it is left out of its menu for other data
    retitled: Callable[[State], str] | None = None  # its title, where that follows the data


@dataclass(frozen=True)
class Menu:
    """With `listing`, its entries are made anew each time that it opens: titles, and what each runs."""

    title: str
    entries: Sequence["Entry"] = ()
    one_of: bool = False  # exactly one of its commands is checked
    listing: Callable[[], Sequence[tuple[str, Callable[[], object] | None]]] | None = None


Entry = Command | Menu | None
