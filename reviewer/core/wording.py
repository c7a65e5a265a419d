"""Sentences as templates with values, so that each face of the program can word them in its own terms.

A template is literal text. Whatever comes from the user's files goes into its values.

| In a template | Gives |
|---|---|
| `{name}`, `{score:.2f}` | the value, as `str.format` does |
| `{count:# box is\\|# boxes are}` | the first form for 1, and else the second. `#` is the number |
| `{names}`, `{names:3}` | a list with commas; its first three, "and 5 more" |
| `{@class_map}`, `{@split:val}` | an option, alone or with a value, as the face names it |

A value may also be an `Option`, or another `Sentence`.
"""

from collections.abc import Callable, Mapping, Sequence
from string import Formatter
from typing import Any, NamedTuple


class Option(NamedTuple):
    keyword: str  # as Python spells it
    value: str = ""


OptionNamer = Callable[[Option], str]


def as_keyword(option: Option) -> str:
    """`split="val"`, for Python."""
    return f'{option.keyword}="{option.value}"' if option.value else f"{option.keyword}="


def as_flag(option: Option) -> str:
    """`--split val`, for the command line and for reports."""
    return f"--{option.keyword.replace('_', '-')} {option.value}".rstrip()


class Sentence:
    def __init__(self, template: str, /, **values: Any) -> None:
        self.template, self.values = template, values

    def worded(self, name_option: OptionNamer = as_keyword) -> str:
        return _Wording(name_option).vformat(self.template, (), self.values)

    def __str__(self) -> str:
        return self.worded()


def sentence(template: str, /, **values: Any) -> str:
    """For text that names no option, and so reads the same everywhere."""
    return Sentence(template, **values).worded()


class _Wording(Formatter):
    def __init__(self, name_option: OptionNamer) -> None:
        self._name_option = name_option

    def get_value(self, key: int | str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return Option(str(key)[1:]) if str(key).startswith("@") else kwargs[str(key)]

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, Option):
            return self._name_option(Option(value.keyword, format_spec or value.value))
        if isinstance(value, Sentence):
            return value.worded(self._name_option)
        if isinstance(value, list | tuple):
            return examples([self.format_field(each, "") for each in value], int(format_spec or len(value)))
        one, is_plural, several = format_spec.partition("|")
        if is_plural:
            return (one if value == 1 else several).replace("#", f"{value:,}")
        return format(value, format_spec)


def examples(names: Sequence[str], count: int = 3) -> str:
    return ", ".join(names[:count]) + (f" and {len(names) - count:,} more" if len(names) > count else "")


def counted(count: int, noun: str, plural: str = "") -> str:
    """`1 image`, `1,200 images`: for a label. A sentence's template holds both forms, with their verbs."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"
