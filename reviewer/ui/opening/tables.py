"""The sides of a setup that are tables, for the user to name their columns. It uses no Qt."""

from dataclasses import dataclass
from pathlib import Path

from reviewer.core.notes import InputError
from reviewer.core.setup import Setup
from reviewer.formats.columns import first_rows, names_in_use
from reviewer.formats.discovery.weights import model_kind
from reviewer.formats.io.encoding import text_encoding


@dataclass(frozen=True)
class Table:
    title: str
    model: int
    keyword: str  # the `Source` field for its columns
    path: Path
    rows: list[list[str]]  # the first few, equally long, and with the header if there is one
    names: list[str]  # for each column

    def is_cause_of(self, error: Exception) -> bool:
        """Whether naming these columns would mend the error."""
        if not isinstance(error, InputError) or "rows" not in error.values:
            return False
        is_here = error.path is None or error.path.is_relative_to(self.path)
        return is_here and error.values["option"].keyword == self.keyword


def tables_of(setup: Setup) -> list[Table]:
    """Those that were understood too. It reads the start of each, and is safe on any thread."""
    first = setup.sources[0]
    sides = [("Ground truth", 0, "gt_columns", first.gt)] + [
        (f"Model {model + 1}" if model else "Predictions", model, "pred_columns", source.pred)
        for model, source in enumerate(setup.sources)
        if source.pred and not model_kind(source.pred)
    ]
    tables = []
    try:
        with text_encoding(setup.encoding):
            for title, model, keyword, path in sides:
                source, truth = setup.sources[model], keyword == "gt_columns"
                if rows := first_rows(source, truth):
                    names = names_in_use(source, truth, rows)
                    tables.append(Table(f"{title}: {path.name}", model, keyword, path, rows, names))
    except InputError:  # the load reports it
        return []
    return tables
