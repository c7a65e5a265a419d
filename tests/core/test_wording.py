import pickle
from pathlib import Path

import pytest

from reviewer.core.notes import InputError, Note, Reading
from reviewer.core.wording import Option, Sentence, as_flag, sentence


@pytest.mark.parametrize(("count", "text"), [(0, "0 boxes are"), (1, "1 box is"), (1200, "1,200 boxes are")])
def test_a_verb_agrees_with_its_number(count, text):
    assert sentence("{count:# box is|# boxes are} out.", count=count) == f"{text} out."


def test_a_list_can_be_cut_to_examples():
    assert sentence("{names:2}; {names}", names=["a", "b", "c"]) == "a, b and 1 more; a, b, c"


def test_the_users_text_is_never_read_as_a_template():
    assert sentence("no {name}", name="{@split} {0} #|") == "no {@split} {0} #|"


def test_each_face_names_an_option_in_its_own_way():
    inner = Sentence("use {choice} or {@pred_names}", choice=Option("gt_format", "voc"))
    outer = Sentence("{inner}, or {@split:{name}}", inner=inner, name="val")
    assert str(outer) == 'use gt_format="voc" or pred_names=, or split="val"'
    assert outer.worded(as_flag) == "use --gt-format voc or --pred-names, or --split val"


def test_an_error_keeps_its_data_between_processes():
    reading = Reading("Val", {"split": "val"})
    error = InputError(
        "splits", "{n} splits", Path("a"), "line 2", remedy="Use {@split}", readings=[reading], n=2
    )
    copy = pickle.loads(pickle.dumps(error))
    assert (copy.code, copy.values, copy.readings) == ("splits", {"n": 2}, (reading,))
    assert (str(copy.cause), str(copy.remedy)) == ("2 splits", "Use split=")
    assert str(copy) == "a, line 2: 2 splits. Use split="


def test_a_notes_remedy_follows_its_sentence():
    assert Note("few", "Few.", remedy="Use {@images}.").worded(as_flag) == "Few. Use --images."
