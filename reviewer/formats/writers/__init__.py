"""Writing ground truth as label files. `export.label_files` is the way in.

Each format in `registry.LABEL_FORMATS` has a module here with two functions. `convert` writes a
`Revision` from its boxes, shapes and classes alone. `edit` changes the records of a source that is in this
format already, and so keeps all else that they hold. `export.dataset` lays out whole datasets from
the steps that those two are made of.
"""
