"""What a reviewer can say, and about what. Nothing here refers to a row, a model or a threshold."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, NamedTuple

from reviewer.review.evidence import Evidence

if TYPE_CHECKING:
    from reviewer.core.shapes.shape import Shape

Xywh = tuple[float, float, float, float]  # left, top, width and height, as in the dataset
Side = Literal["object", "prediction", "drawn", "image"]
Verdict = Literal[
    "", "model_error", "missing_label", "wrong_class", "bad_box", "not_an_object", "ignore", "checked"
]

# The verdicts on a box, in the order of their keys. `checked` is the one verdict on an image.
VERDICTS: tuple[Verdict, ...] = (
    "model_error",
    "missing_label",
    "wrong_class",
    "bad_box",
    "not_an_object",
    "ignore",
)
FIXES = ("wrong_class", "bad_box")  # one object may need both
_MATCHED = {"mask": "mask", "keypoints": "pose"}  # by geometry


def verdict_words(verdict: str, geometry: str = "box") -> str:
    """`bad_box` is a bad mask or a bad pose, where those are matched."""
    return f"bad {_MATCHED.get(geometry, 'box')}" if verdict == "bad_box" else verdict.replace("_", " ")


class ShapedBox(NamedTuple):
    """An upright box, with the shape in it if there is one."""

    xywh: Xywh
    shape: "Shape | None" = None

    @property
    def has_region(self) -> bool:
        """Whether it has a mask or a rotation."""
        return self.shape is not None and bool(self.shape.corners or self.shape.has_mask)


class BoxKey(NamedTuple):
    """What a verdict is about: a box, by its image, class and geometry, or a whole image."""

    image: str
    side: Side
    label: str = ""
    xywh: Xywh = (0.0, 0.0, 0.0, 0.0)
    copy: str = ""  # such as "2 of 2" or "shape 2 of 2", among boxes that are alike in all the rest
    generation: int = 0  # above 0 where an entry that is set aside has the key, so that both are kept

    def __str__(self) -> str:
        if self.side == "image":
            return self.image
        return f"{self.label} at {self.xywh[0]:.6g}, {self.xywh[1]:.6g} in {self.image}"


@dataclass(frozen=True)
class Entry:
    """All that has been said about one box or image. With no verdict, note or tag, it takes that back."""

    key: BoxKey
    verdict: Verdict = ""
    fixed_class: str = ""
    fixed_box: Xywh | None = None
    note: str = ""
    tags: tuple[str, ...] = ()  # see `review.tags`
    fixed_shape: str = ""  # the parts of a shape that come with its `new_box`: see `reshaping.stored`
    evidence: Evidence | None = field(default=None, compare=False)  # None while it is being given

    def __bool__(self) -> bool:
        return bool(self.verdict or self.note or self.tags)

    @property
    def lacks_evidence(self) -> bool:
        return bool(self) and self.evidence is None

    @property
    def label(self) -> str:
        """The class, once corrected."""
        return self.fixed_class or self.key.label

    @property
    def xywh(self) -> Xywh:
        """The box, once corrected."""
        return self.fixed_box or self.key.xywh

    @property
    def adds(self) -> bool:
        """Whether it puts a new object into the truth. A prediction is ignored by adding an ignored one."""
        return self.key.side in ("prediction", "drawn") and self.verdict in ("missing_label", "ignore")

    @property
    def removes(self) -> bool:
        return self.key.side == "object" and self.verdict == "not_an_object"

    @property
    def corrects(self) -> bool:
        """Whether it changes the truth at all."""
        return self.adds or (self.key.side == "object" and self.verdict not in ("", "model_error"))

    @property
    def new_class(self) -> str:
        """The class that it gives to a label, if it gives one."""
        return self.label if self.adds else self.fixed_class * self.corrects

    @property
    def new_box(self) -> Xywh | None:
        """The box that it gives to a label, if it gives one."""
        return self.xywh if self.adds else self.fixed_box if self.corrects else None

    @property
    def summary(self) -> str:
        """`wrong class: dog`, `missing label`."""
        return self.summary_in("box")

    def summary_in(self, geometry: str) -> str:
        text = verdict_words(self.verdict, geometry)
        if self.fixed_box and self.fixed_class and self.verdict in FIXES:
            text = f"wrong class and {verdict_words('bad_box', geometry)}"
        return f"{text}: {self.label}" if self.fixed_class or self.key.side == "drawn" else text

    @property
    def comment(self) -> str:
        """Its tags and its note: `#glare “behind glass”`."""
        return "  ".join([f"#{tag}" for tag in self.tags] + [f"“{self.note}”"] * bool(self.note))

    def after(self, earlier: "Entry") -> "Entry":
        """In place of an earlier entry. Its note and tags stay, and so does the other half of a fix."""
        kept = replace(self, note=self.note or earlier.note, tags=self.tags or earlier.tags)
        verdicts = {self.verdict, earlier.verdict}
        if not (verdicts <= set(FIXES) or verdicts == {"missing_label"}):
            return kept
        boxed = earlier if earlier.fixed_box and not self.fixed_box else self
        return replace(
            kept,
            fixed_class=self.fixed_class or earlier.fixed_class,
            fixed_box=boxed.fixed_box,
            fixed_shape=boxed.fixed_shape or earlier.fixed_shape * (not boxed.fixed_box),
        )

    def withdrawn(self) -> "Entry":
        """Without the verdict. Nothing is left of a drawn object, since there is then no box."""
        if self.key.side == "drawn":
            return Entry(self.key)
        return Entry(self.key, note=self.note, tags=self.tags, evidence=self.evidence)
