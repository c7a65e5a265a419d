"""Loading records from Parquet. Only the chosen fields are read, so pictures in the file cost nothing."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import duckdb
import numpy as np

from reviewer.formats.io.database import Connection, fetch_columns
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.records.fields import Field, Selection, choose_fields
from reviewer.formats.readers.records.outline import (
    Json,
    KeyPath,
    dicts_in,
    find_objects,
    leaves,
    value_at,
)
from reviewer.formats.readers.records.table import LoadedFields, to_labels, unequal_lists


def read(
    request: Request, connection: Connection, source: duckdb.DuckDBPyRelation, file: str
) -> Labels | None:
    """None unless the rows of `source`, which is the Parquet `file`, hold lists of objects."""
    example = _example_record(source)
    if (objects := find_objects(example, request.spec.truth)) is None:
        return None
    selection = choose_fields([example], objects, request)
    if selection.plan is None:
        return None
    present = {"object": leaves(dicts_in(value_at(example, objects))), "record": leaves([example])}
    present["object"] |= {path[:1]: None for path in present["object"]}  # a shape is loaded whole
    columns = _record_columns(source, selection, present["record"], request)
    counts = columns.pop("").astype(np.intp)
    wanted = {
        header: field
        for header, field in selection.fields.items()
        if field.level != "record"
        and field.path in present["object" if field.level == "object" else "record"]
    }
    columns |= _object_columns(source, objects, wanted)
    for header, field in selection.fields.items():
        rows = len(counts) if field.level == "record" else counts.sum()
        columns.setdefault(header, np.full(rows, np.nan if field.kind == "number" else None))
    table = LoadedFields([request.path] * len(counts), [""] * len(counts), counts, columns)
    features = _hugging_face_features(connection, file)
    labels = to_labels(request, selection, table, _class_names(features, selection))
    if features:
        return replace(labels, format="Hugging Face dataset", complete=request.spec.truth)
    return replace(labels, format=labels.format.replace("JSON", "Parquet"))


def _example_record(source: duckdb.DuckDBPyRelation) -> Json:
    """A record with the file's fields, but a picture's `path` only if it tells the pictures apart."""
    example = {name: _example(kind) for name, kind in zip(source.columns, source.types, strict=True)}
    for name, value in example.items():
        if isinstance(value, dict) and {"bytes", "path"} <= set(value):
            del value["bytes"]
            (paths,) = fetch_columns(source, [_column((name, "path"))])
            if len(set(paths) - {None}) < len(paths):
                del value["path"]
    return example


def _example(kind: Any) -> Any:
    """A value of a DuckDB type. Every list has four entries, so that it could be a box."""
    if kind.id == "struct":
        return {name: _example(each) for name, each in kind.children}
    if kind.id in ("list", "array"):
        return [_example(kind.children[0][1])] * 4
    return "" if kind.id in ("varchar", "blob") else 0.0


def _column(path: KeyPath) -> str:
    """A field in SQL."""
    return ".".join('"' + key.replace('"', '""') + '"' for key in path)


def _record_columns(
    source: duckdb.DuckDBPyRelation, selection: Selection, present: Mapping[KeyPath, Any], request: Request
) -> dict[str, Any]:
    """The records' own fields, and under "" how many objects each has."""
    fields = {
        key: each for key, each in selection.fields.items() if each.level != "object" and each.path in present
    }
    parts = [
        _column(each.path) if each.level == "record" else f"coalesce(len({_column(each.path)}), -1)"
        for each in fields.values()
    ]
    counts, *fetched = fetch_columns(source, [f"coalesce(len({_column(selection.objects)}), 0)", *parts])
    columns = {"": counts}
    for (header, field), column in zip(fields.items(), fetched, strict=True):
        if field.level == "record":
            columns[header] = column.astype(object)
        elif len(unequal := np.flatnonzero((column != counts) & (column >= 0))):
            row = int(unequal[0])
            raise unequal_lists(field, int(column[row]), int(counts[row]), request.path, f"row {row + 1}")
    return columns


def _object_columns(
    source: duckdb.DuckDBPyRelation, objects: KeyPath, fields: Mapping[str, Field]
) -> dict[str, Any]:
    def listed(field: Field) -> str:
        if field.level == "parallel":
            return _column(field.path)
        return f"[item.{_column(field.path)} FOR item IN {_column(objects)}]"

    rows = source.project(
        ", ".join(f"unnest({listed(each)}) AS c{at}" for at, each in enumerate(fields.values()))
    )
    parts = [
        box_parts(f"c{at}")
        if each.kind == "box"
        else [as_json(f"c{at}") if each.kind == "json" else f"c{at}"]
        for at, each in enumerate(fields.values())
    ]
    fetched = iter(fetch_columns(rows, [part for each in parts for part in each]))
    columns = {}
    for header, field in fields.items():
        column = np.column_stack([next(fetched) for _ in range(4)]) if field.kind == "box" else next(fetched)
        if field.kind == "number" and column.dtype == object:
            column = np.array([np.nan if cell is None else cell for cell in column], object)
        columns[header] = column.astype(object) if field.kind == "text" else column
    return columns


def as_json(column: str) -> str:
    """SQL for a column of lists or structs as text."""
    return f"to_json({column})::VARCHAR"


def box_parts(column: str) -> list[str]:
    """SQL for each of the four numbers in a column of lists."""
    fits = f"coalesce(len({column}), 0) IN (0, 4)"
    checked = f"CASE WHEN {fits} THEN {column} ELSE error('a box needs 4 numbers') END"
    return [f"({checked})[{place}]::DOUBLE" for place in range(1, 5)]


def _hugging_face_features(connection: Connection, file: str) -> Any:
    """The description of the columns that the `datasets` library stores in the file, or None."""
    query = "SELECT value FROM parquet_kv_metadata(?) WHERE key = 'huggingface'::BLOB"
    try:
        return json.loads(connection.execute(query, [file]).fetchall()[0][0])["info"]["features"]
    except (LookupError, TypeError, ValueError, RecursionError):
        return None


def _class_names(features: Any, selection: Selection) -> dict[str, str]:
    """The names of a class column that is a `ClassLabel`, by number."""
    plan = selection.plan
    for field in [selection.fields[plan.headers[at]] for at in plan.classes] if plan else ():
        feature = features
        for key in (*(selection.objects if field.level == "object" else ()), *field.path, "names"):
            feature = _entry_type(feature).get(key)
        if isinstance(feature, list):
            return {str(number): str(name) for number, name in enumerate(feature)}
    return {}


def _entry_type(feature: Any) -> dict[str, Any]:
    """A list is written as `[type]` or as `{"feature": type}`."""
    if isinstance(feature, list) and feature:
        return _entry_type(feature[0])
    if isinstance(feature, dict) and "_type" in feature and "feature" in feature:
        return _entry_type(feature["feature"])
    return feature if isinstance(feature, dict) else {}
