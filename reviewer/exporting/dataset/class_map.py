"""Giving a split other classes than it was loaded with."""

from dataclasses import replace

import numpy as np

from reviewer.core.dataset import Dataset
from reviewer.core.notes import InputError
from reviewer.formats.pairing.align import on_same_images
from reviewer.formats.side_files.classes import ClassMap, read_class_map
from reviewer.formats.writers.revision import Revision


def class_map_of(data: Dataset) -> ClassMap:
    """The one that it was loaded with."""
    return read_class_map(data.source.class_map) if data.source and data.source.class_map else {}


def named_like(data: Dataset, other: Dataset) -> Dataset:
    """Classes that are bare numbers take the names that a model has given to the other split's."""
    known, own = dict(other.load_info.class_numbers), data.load_info.class_numbers
    names = {name: known.get(number, name) for number, name in own if name.isdecimal()}
    if all(old == new for old, new in names.items()):
        return data
    mapping = class_map_of(data)
    finals = [mapping.get(names[name], names[name]) if name in names else name for name in data.classes]
    classes = list(dict.fromkeys(filter(None, finals)))
    label = np.array([classes.index(name) if name else -1 for name in finals], np.intp)[data.objects.label]
    numbers = tuple((number, names.get(name, name)) for number, name in own)
    return replace(
        data,
        classes=classes,
        objects=replace(data.objects, label=label).take(label >= 0),
        skeletons=dict(data.skeletons)
        | {names[name]: each for name, each in data.skeletons.items() if name in names},
        load_info=replace(data.load_info, truth_classes=tuple(classes), class_numbers=numbers),
    )


def without_class_map(revision: Revision, unmapped: Dataset) -> Revision:
    """The same corrections on `unmapped`, which is the split as it is read with no class map.

    A box that a verdict has moved into a merged class gets the class of that name, or else its first member.
    """
    mapped, fixed, mapping = revision.original, revision.data, class_map_of(revision.original)
    none = replace(unmapped, images=mapped.images, objects=unmapped.objects.take(slice(0)))
    original = on_same_images([none, unmapped])[1]
    finals = [mapping.get(name, name) for name in original.classes]
    is_mapped = np.array([name is not None for name in finals], bool)[original.objects.label]
    rows, dropped = np.flatnonzero(is_mapped), np.flatnonzero(~is_mapped)
    if len(rows) != len(mapped.objects) or not np.allclose(original.objects.xywh[rows], mapped.objects.xywh):
        template, remedy = "the labels have changed since they were opened", "Open them again"
        raise InputError("source-changed", template, mapped.load_info.gt_labels, remedy=remedy)

    places = {name: place for place, name in enumerate(original.classes)}
    members = [
        finals.index(name) if name in finals and name not in places else places.setdefault(name, len(places))
        for name in fixed.classes
    ]
    label, old = np.array(members, np.intp)[fixed.objects.label], revision.origin[revision.origin >= 0]
    same = np.flatnonzero(fixed.objects.label[: len(old)] == mapped.objects.label[old])
    label[same] = original.objects.label[rows[old[same]]]

    added = len(fixed.objects) - len(old)
    origin = np.concatenate([rows[old], np.full(added, -1), dropped])
    order = np.argsort(np.where(origin < 0, len(original.objects), origin), kind="stable")
    objects = replace(fixed.objects, label=label).concat(original.objects.take(dropped)).take(order)
    data = replace(original, classes=list(places), objects=objects)
    reshaped = np.argsort(order)[sorted(revision.reshaped)]
    return Revision(original, data, origin[order], reshaped=frozenset(reshaped.tolist()))
