"""The notes of an evaluation's HTML report."""

from reviewer.api.project import Project
from reviewer.core.notes import Note
from reviewer.reports.summary import input_notes, named_notes


def report_notes(project: Project, model: int) -> list[Note]:
    """On the input of every model, since all are ranked, and then on this one's evaluation."""
    evaluation = project.models[model]
    of_input = input_notes(evaluation)
    notes = named_notes(project.names, list(map(input_notes, project.models)))
    return [*notes, *(note for note in evaluation.notes if note not in of_input), *project.notes]
