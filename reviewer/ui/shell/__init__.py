"""The frame of the window: menus, toolbar, docks, pages and the status line."""
