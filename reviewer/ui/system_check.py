"""Say truly why a window cannot open. Qt would abort, and blame one library whatever the cause."""

import ctypes
import os
import sys

from reviewer.core.notes import InputError

# What Qt and OpenCV load from the system, with the Debian or Ubuntu package that holds it.
GRAPHICS_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
    "libxcb.so.1": "libxcb1",
}
X11_LIBRARIES = {
    "libX11-xcb.so.1": "libx11-xcb1",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
}
_WITHOUT_WINDOW = "`reviewer evaluate GT PRED` gives the figures without a window."


def check_system() -> None:
    """Raises `InputError` with the cause and the fix."""
    if sys.platform != "linux":
        return
    display, wayland = os.environ.get("DISPLAY"), os.environ.get("WAYLAND_DISPLAY")
    uses_x11 = (os.environ.get("QT_QPA_PLATFORM") or ("wayland" if wayland else "xcb")) == "xcb"
    if uses_x11 and not display:
        raise InputError(
            "no-display",
            "there is no display to open the window on (DISPLAY is not set)",
            remedy="Run it on a desktop, or connect with `ssh -X`. {instead}",
            instead=_WITHOUT_WINDOW,
        )
    needed = GRAPHICS_LIBRARIES | (X11_LIBRARIES if uses_x11 else {})
    if missing := [name for name in needed if not _loads(name)]:
        raise InputError(
            "missing-libraries",
            "system libraries for the window are missing: {missing}",
            remedy="On Debian or Ubuntu:\n  sudo apt install {packages}\n{instead}",
            missing=missing,
            packages=" ".join(needed[name] for name in missing),
            instead=_WITHOUT_WINDOW,
        )
    if uses_x11 and not _display_answers():
        raise InputError(
            "display-refuses",
            "the display {display} does not answer, or refuses this user",
            remedy="Check DISPLAY, or connect again with `ssh -X`. {instead}",
            display=display,
            instead=_WITHOUT_WINDOW,
        )


def _loads(name: str) -> bool:
    try:
        ctypes.CDLL(name)
    except OSError:
        return False
    return True


# Held open: an X server that has no other client resets when this one leaves, just as Qt connects.
_connections: list[ctypes.c_void_p] = []


def _display_answers() -> bool:
    xcb = ctypes.CDLL("libxcb.so.1")
    xcb.xcb_connect.restype = ctypes.c_void_p
    _connections.append(ctypes.c_void_p(xcb.xcb_connect(None, None)))
    return not xcb.xcb_connection_has_error(_connections[-1])
