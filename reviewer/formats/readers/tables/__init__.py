"""Tables with a box on each row. `plan` says which column holds what, and `table_labels` makes `Labels`."""
