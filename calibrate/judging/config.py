"""The settings of one judge, after a grid has been spread out."""

from typing import Any

from pydantic import Field

from calibrate.settings import Settings


class JudgeConfig(Settings):
    """One judge: a model, a rubric and how it is asked."""

    name: str
    model: str
    """`openai/...`, `anthropic/...`, `hf/...`, `builtin/...` or `python/module:function`."""
    rubric: str = "faithfulness"
    """A built-in rubric, or the path of a YAML file."""
    language: str = "en"
    """The language of the rubric's text: `en` or `zh`."""
    scale: str = "binary"
    """`binary`, `pairwise`, or a range of grades such as `1-5`."""
    pass_at: int | None = None
    """Grades from here up count as a pass, on this judge's own scale."""
    score_threshold: float = 0.5
    """A continuous score passes from here up."""
    reasoning_first: bool = True
    swap: bool = False
    """Also ask with the pair, or the passages, in reverse."""
    repeats: int = Field(default=1, ge=1)
    probes: tuple[str, ...] = ()
    own_names: tuple[str, ...] = ()
    """Generator names that also mean this judge's model."""
    family: str | None = None
    base_url: str | None = None
    api_key_env: str | None = None
    extra_body: dict[str, Any] = Field(default_factory=dict)
    concurrency: int = Field(default=8, ge=1)
