"""NMS as a live control. This much is in the menus, and the panel is loaded when it is first shown."""

# The panel's methods, and their titles.
NMS_COMMANDS = {
    "suppress_more": "Suppress &more",
    "suppress_less": "Suppress &less",
    "use_suggested": "Use the &suggested setting",
    "see_suppressed": "See the suppressed &boxes",
    "turn_off": "Turn &off",
}
