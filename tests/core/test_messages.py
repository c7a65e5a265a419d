"""Every message in the source is a literal template, whose fields are among its values."""

import ast
from pathlib import Path
from string import Formatter

import reviewer

# Where each takes its template.
TEMPLATE_AT = {"InputError": 1, "Note": 1, "Message": 1, "Sentence": 0, "sentence": 0}


def templates():
    """Each call that words a message, with one of its templates."""
    for path in sorted(Path(reviewer.__file__).parent.rglob("*.py")):
        for call in ast.walk(ast.parse(path.read_text("utf-8"))):
            if (
                isinstance(call, ast.Call)
                and (at := TEMPLATE_AT.get(getattr(call.func, "id", ""))) is not None
            ):
                remedies = [each.value for each in call.keywords if each.arg == "remedy"]
                for template in call.args[at : at + 1] + remedies:
                    yield f"{path.name}:{call.lineno}", call, template


def test_no_template_is_built_from_text_that_may_be_the_users():
    assert [where for where, _, template in templates() if isinstance(template, ast.JoinedStr)] == []


def test_every_field_has_a_value():
    checked, lacking = 0, []
    for where, call, template in templates():
        given = {each.arg for each in call.keywords}
        if isinstance(template, ast.Constant) and None not in given:
            fields = {name.split("[")[0] for _, name, _, _ in Formatter().parse(template.value) if name}
            lacking += [f"{where} {name}" for name in fields - given if not name.startswith("@")]
            checked += 1
    assert (lacking, checked > 50) == ([], True)
