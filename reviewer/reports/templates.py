"""The templates of the HTML reports."""

from functools import partial

from jinja2 import Environment, FileSystemLoader, StrictUndefined, Template

from reviewer.core.bundled import resource
from reviewer.core.wording import as_flag
from reviewer.metrics.outcomes import Outcome
from reviewer.reports import figures
from reviewer.reports.thresholds import rate_text


def template(name: str, similarity: str = "IoU") -> Template:
    """It escapes whatever it is given. `similarity` is what the geometry calls its IoU."""
    environment = Environment(
        loader=FileSystemLoader(resource("report")),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
    )
    figure = partial(figures.figure, similarity=similarity)
    environment.globals.update(
        figures=figures, figure=figure, Outcome=Outcome, as_flag=as_flag, rate_text=rate_text
    )
    return environment.get_template(name)
