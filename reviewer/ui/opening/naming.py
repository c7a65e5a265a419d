"""What to call a set of open files, in the window's title and among the recent files."""

import re
from pathlib import Path

from reviewer.core.bundled import is_demo
from reviewer.core.setup import Setup
from reviewer.formats.io.files import absolute
from reviewer.formats.splits import SPLIT_NAME

# Any project may have folders of these names.
_COMMON = re.compile("(?i)annotations|coco|data|datasets?|export|gt|images|labels|processed|raw|voc|yolo")


def _project_folder(truth: Path) -> Path:
    """The nearest folder above the truth that has a name of its own."""
    folders = (each for each in truth.parents if each.name and not _COMMON.fullmatch(each.name))
    return next((each for each in folders if not SPLIT_NAME.fullmatch(each.name)), truth.parent)


def describe(setup: Setup) -> str:
    """Such as `belt: data/raw/data.yaml  +  val3/predictions.json and 2 more`."""
    if is_demo(setup):
        return "Synthetic demo"
    truth = absolute(setup.sources[0].gt)
    project = _project_folder(truth)
    text = f"{project.name}: {truth.relative_to(project).as_posix()}" if project.name else str(truth)
    if models := [source.pred for source in setup.sources if source.pred]:
        text += f"  +  {'/'.join(models[0].parts[-2:])}"
    return f"{text} and {len(models) - 1} more" if len(models) > 1 else text
