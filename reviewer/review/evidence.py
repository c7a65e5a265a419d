"""What is noted with a verdict, so that its picture and its class can be recognised later."""

import msgspec


class NotedLabel(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """One of the truth's labels."""

    image: str
    label: str
    xywh: tuple[float, float, float, float]


class Evidence(msgspec.Struct, frozen=True, omit_defaults=True, cache_hash=True, gc=False):
    """It is stored as JSON, in review files and in the table of verdicts."""

    picture: str = ""  # a digest of the picture's file, if one was found
    frame: tuple[float, float] | None = None  # the width and height that the boxes were measured in
    in_image: tuple[NotedLabel, ...] = ()
    in_truth: tuple[NotedLabel, ...] = ()  # from all over the dataset
    truth_class: str = ""  # the class that the verdict gives, if the truth had it
    in_class: tuple[NotedLabel, ...] = ()  # of that class
    unknown: bool = False  # the verdict came without evidence, and nothing spoke for it

    def to_json(self) -> str:
        return msgspec.json.encode(self).decode()

    @staticmethod
    def from_json(text: str) -> "Evidence":
        """Raises `msgspec.DecodeError`."""
        return msgspec.json.decode(text, type=Evidence)


UNKNOWN = Evidence(unknown=True)
