"""The kinds of planted fault, and how the verdict table and the metrics name them."""

from typing import Literal, get_args

FaultKind = Literal["number", "negation", "entity", "addition", "passages"]
FAULT_KINDS: tuple[FaultKind, ...] = get_args(FaultKind)

PLANTED = "planted:"
"""How the `probe` begins of a verdict on a damaged answer, as in `planted:number`."""


def caught_metric(kind: str) -> str:
    return f"caught_{kind}"


PLANTED_PROBES = {PLANTED + kind: caught_metric(kind) for kind in FAULT_KINDS}
"""For each such `probe`, the metric that it adds."""
