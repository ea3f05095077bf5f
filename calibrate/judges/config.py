"""The settings of one judge, after its grid is expanded."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, JsonValue, field_validator, model_validator

from calibrate.core.errors import suggest
from calibrate.core.messages import msg, sentences
from calibrate.core.scales import Scale
from calibrate.core.secrets import VARIABLE
from calibrate.core.settings import Settings
from calibrate.judges.kinds import KINDS, JudgeKind, load_kind

AXIS = "axis"
"""Marks a setting for which a list of values makes a grid."""
NEUTRAL = "neutral"
"""Marks a setting that cannot change a verdict. Every other one is part of a certificate."""
CHAT = "chat"
"""Marks the group of settings that only chat models take."""
LOCAL = "local"
"""Marks the group of settings that only models on this machine take."""
_GROUPS = (CHAT, LOCAL)


class Prices(Settings, use_attribute_docstrings=True):
    """What a million tokens cost, in any one currency."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(default=None, ge=0)
    """For input read from the provider's prompt cache. Unset, it is priced as `input`."""
    cache_write: float | None = Field(default=None, ge=0)
    """For input written to that cache. Unset, it is 1.25 times `input`."""
    batch_factor: float = Field(default=0.5, ge=0, le=1)
    """The share of the price that a call through the batch service costs."""


class JudgeConfig(Settings, use_attribute_docstrings=True):
    """One judge: a model, a rubric and how it is asked."""

    name: Annotated[str, NEUTRAL] = Field(min_length=1)
    model: Annotated[str, AXIS]
    """`openai/...`, `anthropic/...`, `hf/...`, `builtin/...` or `python/module:function`."""
    rubric: Annotated[str, AXIS] = "faithfulness"
    """A built-in rubric, or the path of a YAML file."""
    language: Annotated[str, AXIS] = "en"
    """The language of the rubric's text: `en` or `zh`."""
    scale: Annotated[str, AXIS] = "binary"
    """`binary`, `pairwise`, or a range of grades such as `1-5`."""
    pass_at: Annotated[int | None, AXIS] = None
    """Grades from here up count as a pass, on this judge's own scale."""
    score_threshold: Annotated[float, AXIS] = 0.5
    """A continuous score passes from here up."""
    aggregation: Annotated[Literal["weakest", "mean", "with_overlap"] | None, AXIS, LOCAL] = None
    """How an NLI model's claims give one score. Unset, it uses an older and weaker method."""
    reasoning_first: Annotated[bool, AXIS, CHAT] = True
    """Ask for the explanation before the verdict."""
    swap: Annotated[bool, AXIS] = False
    """Also ask with the pair, or the passages, in reverse."""
    repeats: Annotated[int, AXIS] = Field(default=1, ge=1, le=1000)
    """How many times each question is asked."""
    probes: tuple[str, ...] = ()
    """Edits that should not change a verdict, such as `padding`. Each adds a metric."""
    planted: Annotated[tuple[str, ...], NEUTRAL] = ()
    """Faults to plant in answers that people passed: number, negation, entity, addition or
    passages. Each adds the share that the judge catches."""
    own_names: Annotated[tuple[str, ...], NEUTRAL] = ()
    """Generator names that also mean this judge's model."""
    family: Annotated[str | None, NEUTRAL] = None
    """The model's family, where its name does not show it."""

    base_url: Annotated[str | None, AXIS, CHAT] = None
    """The address of a compatible server. `${NAME}` is a value from the environment."""
    api_key_env: Annotated[str | None, CHAT, NEUTRAL] = None
    """The name of the environment variable, or `.env` line, that holds the key."""
    structured_output: Annotated[bool | Literal["json_object"], AXIS, CHAT] = True
    """Send the reply's JSON Schema; `json_object` asks only for JSON, and false for nothing."""
    temperature: Annotated[float | None, AXIS, CHAT] = Field(default=None, ge=0)
    top_p: Annotated[float | None, AXIS, CHAT] = Field(default=None, ge=0, le=1)
    seed: Annotated[int | None, AXIS, CHAT] = None
    max_tokens: Annotated[int | None, AXIS, CHAT] = Field(default=None, ge=1)
    """The most tokens in a reply, thinking included."""
    reasoning_effort: Annotated[str | None, AXIS, CHAT] = None
    logprobs: Annotated[bool | None, AXIS, CHAT] = None
    """Ask for log-probabilities, which give each verdict a confidence."""
    extra_body: Annotated[dict[str, JsonValue], CHAT] = Field(default_factory=dict)
    """Further fields of the request, which may use `${NAME}` too. Null removes a field."""

    concurrency: Annotated[int, NEUTRAL] = Field(default=8, ge=1, le=1000)
    """The most calls in flight. Judges at one endpoint share the lowest that any of them sets."""
    requests_per_minute: Annotated[float | None, NEUTRAL] = Field(default=None, gt=0)
    """The most calls started in a minute, shared in the same way."""
    retries: Annotated[int, NEUTRAL] = Field(default=5, ge=0, le=100)
    """How often a call that got no reply is sent again within one run."""
    timeout: Annotated[float, NEUTRAL] = Field(default=300, gt=0)
    """Seconds to wait for the whole of one reply."""
    prices: Annotated[Prices | None, NEUTRAL] = None
    check_retirement: Annotated[bool | None, CHAT, NEUTRAL] = None
    """Ask when the model retires. Unset, only the provider's own endpoint is asked."""

    folder: Annotated[Path, NEUTRAL] = Path()
    """The study's folder, where `.env` and the module of a `python/` judge are looked for."""
    factors: Annotated[dict[str, Any], NEUTRAL] = Field(default_factory=dict)
    """Its value on each axis of the grid that it came from, as typed."""

    @property
    def kind(self) -> JudgeKind:
        """Named by the part of `model` before the first slash."""
        return load_kind(self.model.partition("/")[0])

    @property
    def unused_settings(self) -> set[str]:
        """The settings that only other kinds of judge take."""
        return settings_marked(*(group for group in _GROUPS if group not in self.kind.settings))

    @property
    def own_models(self) -> tuple[str, ...]:
        """Names for its model, the usual one first. Empty unless that model writes answers."""
        if not (self.own_names or self.kind.chat_client):
            return ()
        name = self.own_names[0] if self.own_names else self.model_id.rsplit("/", 1)[-1]
        return name, self.model, self.family or name

    @property
    def model_id(self) -> str:
        """The part of `model` after the first slash."""
        return self.model.partition("/")[2]

    @field_validator("model")
    @classmethod
    def _check_prefix(cls, model: str) -> str:
        kind, slash, model_id = model.partition("/")
        if kind not in KINDS or not model_id.strip():
            raise ValueError(
                sentences(
                    msg(
                        "'{model}' must be a kind of judge and a name, such as openai/gpt-6-luna.",
                        model=model,
                    ),
                    suggest(kind, KINDS) if slash and kind not in KINDS else "",
                    msg(
                        "A model on any OpenAI-compatible server is openai/NAME, with its base_url."
                    ),
                )
            )
        return model

    @field_validator("scale")
    @classmethod
    def _normalize_scale(cls, scale: str) -> str:
        return str(Scale.parse(scale))

    @field_validator("base_url")
    @classmethod
    def _check_url(cls, url: str | None) -> str | None:
        if url is not None and not (is_address(url) or VARIABLE.search(url)):
            raise ValueError(msg("expected an address such as http://localhost:8000/v1."))
        return url

    @field_validator("api_key_env")
    @classmethod
    def _check_variable_name(cls, name: str | None) -> str | None:
        if name is not None and not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*", name):
            raise ValueError(
                msg(
                    "expected the name of an environment variable, such as QWEN_KEY. The key "
                    "itself goes in the environment or in .env, never here."
                )
            )
        return name

    @model_validator(mode="after")
    def _check_kind_settings(self) -> Self:
        if self.extra_body.get("stream"):
            raise ValueError(msg("extra_body: replies are read whole, so 'stream' cannot be set."))
        self.kind.check_settings(self)
        return self


def settings_marked(*marks: str) -> set[str]:
    """The names of the settings that have any of these marks."""
    fields = JudgeConfig.model_fields.items()
    return {name for name, field in fields if any(mark in field.metadata for mark in marks)}


def is_address(url: str) -> bool:
    """Whether requests could be sent to `url`."""
    try:
        parts = urlsplit(url)
        well_formed = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        return False
    return bool(well_formed) and url.isprintable() and " " not in url
