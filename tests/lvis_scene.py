"""LVIS truth on which the lvis and coco protocols disagree."""

import json

from tests.builders import dataset, det, obj, saved, spaced


def lvis_files(folder):
    """A cat that is found, and a better scored one on an image that was not checked for cats.

    Under lvis that one is ignored and AP is 1. Under coco it is false and AP is 0.5.
    """
    data = dataset([obj(spaced(0))], [det(spaced(0), 0.5), det(spaced(0), 0.9, image=1)])
    truth, predictions = saved(data, folder)
    document = json.loads(truth.read_text())
    for image in document["images"]:
        image |= {"neg_category_ids": [], "not_exhaustive_category_ids": []}
    truth.write_text(json.dumps(document))
    return truth, predictions
