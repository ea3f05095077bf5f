"""What `improve` found."""

from dataclasses import asdict, dataclass, field
from typing import Any

from calibrate._improve.files import Files
from calibrate._improve.gain import Gain
from calibrate._improve.mistakes import Cause
from calibrate._improve.price import Price


@dataclass(frozen=True)
class Improvement:
    judge: str
    dev_items: int
    summary: str
    """The outcome, in a sentence or two."""
    next_step: str
    causes: list[Cause] = field(default_factory=list)
    """The judge's errors on the dev items, with its present rubric."""
    attempts: list[str] = field(default_factory=list)
    """What became of each rewrite: `kept`, `no_better`, or why it was not tried."""
    diff: str | None = None
    """Of the best rewrite's guidance, whether or not its gain was shown."""
    gain: Gain | None = None
    files: Files | None = None
    """Written only where a gain was shown."""
    price: Price | None = None
    """Of a dry run."""
    warnings: tuple[str, ...] = ()

    @property
    def improved(self) -> bool:
        return self.gain is not None and self.gain.shown

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        gain, files = self.gain, self.files
        return {
            "improved": self.improved,
            "judge": self.judge,
            "summary": str(self.summary),
            "next_step": str(self.next_step),
            "dev_items": self.dev_items,
            "causes": [asdict(cause) for cause in self.causes],
            "attempts": self.attempts,
            "diff": self.diff,
            "gain": gain and vars(gain) | {"kappa_gain": gain.kappa_gain.to_dict()},
            "files": files and {name: str(value) for name, value in vars(files).items()},
            "price": self.price and asdict(self.price),
            "warnings": [str(warning) for warning in self.warnings],
        }
