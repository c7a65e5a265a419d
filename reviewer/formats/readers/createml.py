"""CreateML JSON: a list of images, with each box given by its centre and size in pixels."""

import msgspec

from reviewer.core.dataset import Shape
from reviewer.formats.io.documents import read_json
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.collector import Collector


class _Coordinates(msgspec.Struct):
    x: float
    y: float
    width: float
    height: float


class _Annotation(msgspec.Struct):
    label: str | int
    coordinates: _Coordinates
    confidence: float | None = None
    score: float | None = None


class _Image(msgspec.Struct):
    # Apple's documents and tools use both spellings.
    image: str | None = None
    imagefilename: str | None = None
    annotations: list[_Annotation] | None = None
    annotation: list[_Annotation] | None = None


def read(request: Request) -> Labels:
    out = Collector(request, "cxcywh", None)
    for _, out.file in request.each():
        for index, record in enumerate(read_json(out.file, list[_Image], "CreateML JSON")):
            out.at("at [{position}]", index)
            if not (name := record.image or record.imagefilename):
                raise out.error("no-image", "the record has no 'image'")
            image = out.image(name)
            for position, each in enumerate(record.annotations or record.annotation or ()):
                out.at("at [{parent}].annotations[{position}]", position, index)
                box, score = each.coordinates, each.score if each.confidence is None else each.confidence
                out.box(image, str(each.label), (box.x, box.y, box.width, box.height), Shape.BOX, score)
    # With a file for each image, as labelImg writes them, an empty image has none.
    return out.finish(complete=len(request.files) == 1)
