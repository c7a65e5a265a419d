"""Telling JSON apart by its structure: COCO's two kinds here, and any other in `other_json`."""

from dataclasses import replace

from reviewer.formats.io.files import read_head
from reviewer.formats.labels import Labels, Request
from reviewer.formats.readers.coco import dataset as coco
from reviewer.formats.readers.coco import results as coco_results
from reviewer.formats.readers.shared.json_file import JsonFile


def read(request: Request) -> Labels:
    if not request.files:
        return Labels.empty(request.path, request.spec)
    alone = len(request.files) == 1
    one_file = replace(request, path=request.folder / request.files[0])
    if alone and not request.columns and coco_results.are_results(read_head(one_file.path)):
        return coco_results.read(one_file)
    file = JsonFile(one_file.path)
    if alone and not request.columns and coco.is_dataset(file.members):
        return coco.read(one_file, file.members)
    from reviewer.formats.readers import other_json  # late, since COCO needs none of its readers

    return other_json.read(request, file)
