"""DOTA's layout: `train/images` and `train/labelTxt`."""

from collections.abc import Sequence

from reviewer.exporting.dataset.layouts.layout import Layout
from reviewer.exporting.dataset.numbering import Numbers
from reviewer.exporting.dataset.parts import Part, joined, own_sources, renamed_classes
from reviewer.formats.writers import dota
from reviewer.formats.writers.common import Written
from reviewer.formats.writers.source import FilePerImage


def _label_files(parts: Sequence[Part], numbers: Numbers) -> Written:
    sources, notes = own_sources(parts, "dota")
    if sources and not any(map(renamed_classes, sources)):
        texts = []
        for part, source in zip(parts, sources, strict=True):
            files, more = dota.edited(part.revision, source)
            names = FilePerImage(part.revision, source.labels, ".txt")
            texts += [files.get(names.of_image(image), "") for image in part.images.tolist()]
            notes += more
    else:
        data = joined(parts, numbers).data
        texts, more = dota.label_texts(data, range(len(data.images)))
        notes += more
    paths = (f"{part.name}/labelTxt/{stem}.txt" for part in parts for stem in part.stems)
    return Written(
        {path: text.encode(errors="replace") for path, text in zip(paths, texts, strict=True)}, notes
    )


LAYOUT = Layout(_label_files, "{split}/images", keeps_subfolders=False, first_number=0)
