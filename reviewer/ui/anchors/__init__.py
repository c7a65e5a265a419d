"""The Anchors panel: its views of the dataset, its settings, and what it draws on the picture."""

# The titles of the panel's methods, for the menus. They are here since the panel is slow to import.
ANCHOR_COMMANDS = {
    "edit": "&Edit anchors…",
    "open_set": "&Open anchor set…",
    "save_set": "&Save anchor set…",
    "export_targets": "Export training &targets…",
}
