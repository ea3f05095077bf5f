"""How a reply lists the claims, citations or passages that a rubric has marked one by one."""

from dataclasses import dataclass

_SUPPORT = ("supported", "contradicted", "not_mentioned")


@dataclass(frozen=True)
class PartShape:
    key: str
    """The reply's key for the list."""
    fields: tuple[str, ...]
    """What names each part, beside its verdict."""
    marks: tuple[str, ...]
    """The verdicts that a part can have, the good one first."""


PART_SHAPES = {
    "claims": PartShape("claims", ("claim",), _SUPPORT),
    "reference_claims": PartShape("claims", ("claim",), _SUPPORT),
    "citations": PartShape("citations", ("sentence", "passage"), _SUPPORT),
    "passages": PartShape("passages", ("passage",), ("relevant", "not_relevant")),
}
