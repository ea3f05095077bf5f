"""What a result keeps of planted faults, beside the metrics such as `caught_number`."""

from calibrate.results.fields import Record, Text


class PlantedExample(Record):
    """One damaged answer, on which the judge had passed the undamaged one."""

    id: str
    caught: bool
    was: str | None = None
    """The sentence before the damage. All text is left out of a result without text."""
    now: str | None = None
    """The changed or added sentence."""
    passages_of: str | None = None
    """The item whose passages the judge was shown instead."""


class PlantedKind(Record):
    planted: int
    """The test answers that could be damaged so."""
    counted: int
    """Those of them that the judge passed undamaged."""
    note: Text | None
    """Why there is no figure, or only a rough one."""
    examples: list[PlantedExample]


class Planted(Record):
    format: int
    """The version of the faults."""
    kinds: dict[str, PlantedKind]
    caution: Text | None
    """Set for a judge that may run unattended, yet misses most faults of some kind."""

    def without_text(self) -> "Planted":
        kinds = {
            name: kind.model_copy(update={"examples": [_bare(each) for each in kind.examples]})
            for name, kind in self.kinds.items()
        }
        return self.model_copy(update={"kinds": kinds})


def _bare(example: PlantedExample) -> PlantedExample:
    return example.model_copy(update={"was": None, "now": None})
