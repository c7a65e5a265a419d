"""Which key gives which tag. A tag keeps its key for as long as it is in use, also between sessions."""

import hashlib
from collections.abc import Collection, Sequence

from reviewer.ui.state.snapshot import State
from reviewer.ui.widgets.settings import settings, text_setting

KEYS = "789HJKIOP"


def assigned(slots: Sequence[str], in_use: Collection[str]) -> list[str]:
    """The tag of each key, or "". A new tag takes a free key, or else that of a tag no longer in use."""
    slots = [*slots, *[""] * len(KEYS)][: len(KEYS)]
    spare = sorted((at for at, tag in enumerate(slots) if tag not in in_use), key=lambda at: bool(slots[at]))
    for at, tag in zip(spare, [tag for tag in in_use if tag not in slots], strict=False):
        slots[at] = tag
    return slots


def tags_by_key(state: State) -> dict[str, str]:
    path = str(state.project.review.path).encode(errors="replace")
    setting = f"tag_keys/{hashlib.sha256(path).hexdigest()[:16]}"
    before = text_setting(setting).split(",")
    slots = assigned(before, state.tags)
    if any(slots) and slots != before:
        settings().setValue(setting, ",".join(slots))
    return {key: tag for key, tag in zip(KEYS, slots, strict=True) if tag}
