"""The user's own anchor sets: from a file, or from the text of options and fields."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from reviewer.anchors.sets import MAX_PIXELS, PRESETS, AnchorSet, Level, Ratio, Side, Whole
from reviewer.core.notes import InputError
from reviewer.core.source import StrPath, as_path
from reviewer.formats.io.documents import read_json, read_yaml

# What can be typed, with an example and its meaning.
FIELDS = {
    "input_size": ("800,1333", "the shorter side and a cap on the longer; or 300x300 to stretch to that"),
    "strides": ("8,16,32", "the pixels between cells, for each level"),
    "sizes": ("32,64,128", "one size for each level, or several with / between levels: 32,40/64,80"),
    "ratios": ("0.5,1,2", "height over width, for all levels or with / between levels"),
}


def read_set(path: Path) -> AnchorSet:
    """A JSON or YAML file. YAML goes through JSON, so that both are checked and reported alike."""
    data = None if path.suffix.lower() == ".json" else msgspec.json.encode(read_yaml(path))
    anchors = read_json(path, AnchorSet, "as an anchor set", data)
    return replace(anchors, name=anchors.name or path.name)


def chosen_set(preset: str | None, own: StrPath | AnchorSet | None) -> AnchorSet:
    if own is not None:
        return own if isinstance(own, AnchorSet) else read_set(as_path("anchors", own))
    if preset is not None and preset not in PRESETS:
        template = "{@preset} does not know {name!r}; choose from {known}"
        raise InputError("unknown-preset", template, name=preset, known=list(PRESETS))
    return PRESETS[preset or "retinanet"]


def set_file(anchors: AnchorSet) -> bytes:
    """What `read_set` reads. It has no name, so that an altered copy cannot pass for a preset."""
    fields = {key: value for key, value in msgspec.to_builtins(anchors).items() if key != "name"}
    return msgspec.json.format(msgspec.json.encode(fields)) + b"\n"


def as_text(anchors: AnchorSet) -> dict[str, str]:
    """The `FIELDS`. Sizes and ratios are empty for a set that lists its shapes."""

    def by_level(groups: list[tuple[float, ...]]) -> str:
        return " / ".join(", ".join(f"{value:.12g}" for value in group) for group in groups)

    levels = anchors.levels
    listed, ratios = any(level.shapes for level in levels), [level.ratios for level in levels]
    return {
        "input_size": (", " if anchors.resize == "fit" else "x").join(map(str, anchors.input_size)),
        "strides": ", ".join(str(level.stride) for level in levels),
        "sizes": "" if listed else by_level([level.sizes for level in levels]),
        "ratios": "" if listed else by_level(ratios[:1] if len(set(ratios)) == 1 else ratios),
    }


def _as_typed(value: Any) -> str:
    """Numbers as a user would type them: `8, 16`, or `32, 40 / 64, 80` for a list of lists."""
    if isinstance(value, str) or not isinstance(value, Iterable):
        return "" if value is None else str(value).strip()
    parts = list(value)
    return (" / " if any(isinstance(part, Iterable) for part in parts) else ", ").join(map(_as_typed, parts))


def edited(base: AnchorSet, changes: Mapping[str, Any]) -> AnchorSet:
    """`base` with those of the `FIELDS` and `placement` that are given, as text or as numbers."""
    text = as_text(base) | {key: typed for key, value in changes.items() if (typed := _as_typed(value))}
    size = _numbers(text["input_size"].lower().replace("x", ","), Whole, "input_size", text)
    if len(size) != 2:
        raise _mistyped("input_size", text)
    try:
        changed = msgspec.to_builtins(base) | {
            "resize": "stretch" if "x" in text["input_size"].lower() else "fit",
            "input_size": size,
            "placement": text.get("placement", base.placement),
            "levels": _levels(base, text),
        }
        result = msgspec.convert(changed, AnchorSet)
    except (ValueError, msgspec.ValidationError) as error:
        fault = str(error).replace("`", "").replace("$.", "")
        raise InputError("bad-anchors", "{fault}", place="anchors", fault=fault) from error
    return base if result == base else replace(result, name=f"{base.name.removesuffix(', edited')}, edited")


def parse_image_size(size: str | tuple[int, int]) -> tuple[float, float]:
    """`640x480`, or a width and a height."""
    text = _as_typed(size).replace(", ", "x") if not isinstance(size, str) else size
    if found := re.fullmatch(r"\s*([1-9]\d{0,5})\s*[xX×]\s*([1-9]\d{0,5})\s*", text):
        return float(found[1]), float(found[2])
    template = "an image size is a width and a height, such as 640x480, not {given!r}"
    raise InputError("bad-anchors", template, field="image_size", given=size)


def _levels(base: AnchorSet, text: Mapping[str, str]) -> list[Level]:
    strides = [int(stride) for stride in _numbers(text["strides"], Whole, "strides", text)]
    if not text["sizes"] and not text["ratios"] and len(strides) == len(base.levels):
        return [replace(level, stride=stride) for level, stride in zip(base.levels, strides, strict=True)]
    if not text["sizes"] or not text["ratios"]:
        template = "{name} lists its shapes, so give both sizes and ratios to replace them"
        raise InputError("bad-anchors", template, name=base.name)
    sizes = [_numbers(part, Side, "sizes", text) for part in text["sizes"].split("/")]
    ratios = [_numbers(part, Ratio, "ratios", text) for part in text["ratios"].split("/")]
    if len(sizes) == 1 and len(strides) > 1:
        sizes = [(size,) for size in sizes[0]]
    if len(ratios) == 1:
        ratios *= len(strides)
    for key, groups in (("sizes", sizes), ("ratios", ratios)):
        if len(groups) != len(strides):
            raise InputError(
                "bad-anchors",
                "the strides make {need:# level|# levels}, "
                "but the {field} ({given}) are for {have:# level|# levels}",
                need=len(strides),
                have=len(groups),
                field=key,
                given=text[key],
            )
    return [Level(*level) for level in zip(strides, sizes, ratios, strict=True)]


def _numbers(part: str, kind: object, key: str, text: Mapping[str, str]) -> tuple[float, ...]:
    with suppress(ValueError, msgspec.ValidationError):
        if words := part.replace(",", " ").split():
            return tuple(msgspec.convert(float(word), kind, strict=False) for word in words)
    raise _mistyped(key, text)


def _mistyped(key: str, text: Mapping[str, str]) -> InputError:
    example, meaning = FIELDS[key]
    low, high = (0.01, 100) if key == "ratios" else (1, MAX_PIXELS)
    template = "expected numbers from {low} to {high} such as {example} ({meaning}), not {given!r}"
    values = {
        "low": low,
        "high": high,
        "example": example,
        "meaning": meaning,
        "given": text[key],
        "field": key,
    }
    return InputError("bad-anchors", template, None, key.replace("_", " "), remedy="", readings=(), **values)
