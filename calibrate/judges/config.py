"""The settings of one judge, after a grid has been spread out."""

import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from calibrate.core.errors import suggest
from calibrate.core.scales import Scale
from calibrate.core.settings import Settings

CHAT_KINDS = ("openai", "anthropic")
KINDS = (*CHAT_KINDS, "hf", "builtin", "python")

CHAT_SETTINGS = frozenset(
    {
        "base_url",
        "api_key_env",
        "extra_body",
        "structured_output",
        "temperature",
        "top_p",
        "seed",
        "max_tokens",
        "reasoning_effort",
        "logprobs",
        "check_retirement",
    }
)
"""What only a chat model can be given."""

_NOT_AT_ANTHROPIC = ("temperature", "top_p", "seed", "logprobs")


class Prices(Settings, use_attribute_docstrings=True):
    """What a million tokens cost, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    """For input read from the provider's prompt cache. Unset, it is priced as `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """For input written to that cache. Unset, it is priced as `input`."""
    batch_factor: float = Field(default=0.5, ge=0, le=1)
    """The share of the price that a call through the batch service costs."""


class JudgeConfig(Settings, use_attribute_docstrings=True):
    """One judge: a model, a rubric and how it is asked."""

    name: str = Field(min_length=1)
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
    """Ask for the explanation before the verdict."""
    swap: bool = False
    """Also ask with the pair, or the passages, in reverse."""
    repeats: int = Field(default=1, ge=1, le=1000)
    """How many times each question is asked."""
    probes: tuple[str, ...] = ()
    """Edits that should not change a verdict, such as `padding`. Each adds a metric."""
    own_names: tuple[str, ...] = ()
    """Generator names that also mean this judge's model."""
    family: str | None = None
    """The model's family, where its name does not show it."""

    base_url: str | None = None
    """The address of a compatible server."""
    api_key_env: str | None = None
    """The name of the environment variable, or `.env` line, that holds the key."""
    structured_output: bool | Literal["json_object"] = True
    """Send the reply's JSON Schema; `json_object` asks only for JSON, and false for nothing."""
    temperature: float | None = Field(default=None, ge=0)
    top_p: float | None = Field(default=None, ge=0, le=1)
    seed: int | None = None
    max_tokens: int | None = Field(default=None, ge=1)
    """The most tokens in a reply, thinking included."""
    reasoning_effort: str | None = None
    logprobs: bool | None = None
    """Ask for log-probabilities, which give each verdict a confidence."""
    extra_body: dict[str, JsonValue] = Field(default_factory=dict)
    """Further fields of the request, sent as written. Null removes a field."""

    concurrency: int = Field(default=8, ge=1, le=1000)
    """The most calls in flight. Judges at one endpoint share the lowest that any of them sets."""
    requests_per_minute: float | None = Field(default=None, gt=0)
    """The most calls started in a minute, shared in the same way."""
    retries: int = Field(default=5, ge=0, le=100)
    """How often a call that got no reply is sent again within one run."""
    timeout: float = Field(default=300, gt=0)
    """Seconds to wait for one reply."""
    prices: Prices | None = None
    check_retirement: bool | None = None
    """Ask when the model retires. Unset, only the provider's own endpoint is asked."""

    folder: Path = Path()
    """The study's folder, where `.env` and the module of a `python/` judge are looked for."""
    factors: dict[str, Any] = Field(default_factory=dict)
    """Its value on each axis of the grid that it came from, as typed."""

    @property
    def kind(self) -> str:
        """The part of `model` before the first slash."""
        return self.model.partition("/")[0]

    @property
    def model_id(self) -> str:
        """The part of `model` after the first slash."""
        return self.model.partition("/")[2]

    @field_validator("model")
    @classmethod
    def _name_a_kind(cls, model: str) -> str:
        kind, slash, model_id = model.partition("/")
        if kind not in KINDS or not model_id.strip():
            raise ValueError(
                f"'{model}' must be a kind of judge and a name, such as openai/gpt-6-luna. "
                + (f"{suggest(kind, KINDS)} " if slash and kind not in KINDS else "")
                + "A model on any OpenAI-compatible server is openai/NAME, with its base_url."
            )
        return model

    @field_validator("scale")
    @classmethod
    def _spell_scale_one_way(cls, scale: str) -> str:
        return str(Scale.parse(scale))

    @field_validator("base_url")
    @classmethod
    def _be_an_address(cls, url: str | None) -> str | None:
        if url is not None and not is_address(url):
            raise ValueError("expected an address such as http://localhost:8000/v1.")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _be_a_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError(
                "expected the name of an environment variable, such as QWEN_KEY. "
                "The key itself goes in the environment or in .env, never here."
            )
        return name

    @model_validator(mode="after")
    def _refuse_what_cannot_be_sent(self) -> Self:
        if self.extra_body.get("stream"):
            raise ValueError("extra_body: replies are read whole, so 'stream' cannot be set.")
        if self.kind == "anthropic":
            for setting in _NOT_AT_ANTHROPIC:
                if getattr(self, setting) is not None:
                    raise ValueError(
                        f"Anthropic's API takes no '{setting}'. Remove it, or put it under "
                        "extra_body if your server does take it."
                    )
            if self.structured_output == "json_object":
                raise ValueError("structured_output: Anthropic's API takes only true or false.")
        return self


def is_address(url: str) -> bool:
    """Whether requests could be sent to `url`."""
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(well_formed) and url.isprintable() and " " not in url
