"""The application, without Qt. The command line, the window and `import reviewer` all present it.

`opening` makes a `Project` from paths or data. `commands` has one function for each command, which returns
one of the `results`. `review` holds the review of a project's labels.
"""
