"""A Hugging Face cross-encoder: its config is read at once, and its weights on first use."""

import json
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from hashlib import file_digest, sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Protocol

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.judges.interface import FatalError

ADVISED_MODEL = "MoritzLaurer/deberta-v3-base-zeroshot-v2.0"
_TOKENS_IN_A_BATCH = 2048
_LONGEST_INPUT = 512


@dataclass(frozen=True)
class Checkpoint:
    source: str
    """A folder, or a name on the hub."""
    revision: str
    labels: tuple[str, ...]
    """In the order of the model's outputs, which differs from model to model."""


class Scorer(Hashable, Protocol):
    @property
    def max_tokens(self) -> int:
        """How many tokens the two texts of a pair may have between them."""

    def count_tokens(self, text: str) -> int: ...

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        """For each pair, the probability of each label."""


def require_packages(name: str, *packages: str) -> None:
    if not all(map(find_spec, packages)):
        raise InputError(
            msg(
                "hf/{name} needs the extra 'local' (torch and transformers). In a clone "
                "of the project, run: {command}",
                name=name,
                command='pip install ".[local]"',
            )
        )


def find_checkpoint(name: str, base_dir: Path) -> Checkpoint:
    """Read a model's small config file, without torch, so that a mistake shows before any call."""
    folder = base_dir / Path(name).expanduser()
    if (folder / "config.json").is_file():
        files = sorted(path for path in folder.iterdir() if path.is_file())
        hashes = "".join(_file_hash(path, path.stat().st_mtime_ns) for path in files)
        source, revision = str(folder), sha256(hashes.encode()).hexdigest()
    else:
        folder = _hub_config(name).parent
        source, revision = name, folder.name
    try:
        config = json.loads((folder / "config.json").read_bytes())
    except ValueError as error:
        raise InputError(
            msg("hf/{name}: its config.json is not valid JSON: {error}.", name=name, error=error)
        ) from None
    labels = sorted(config.get("id2label", {}).items(), key=lambda label: int(label[0]))
    return Checkpoint(source, revision, tuple(str(label).lower() for _, label in labels))


@cache
def _file_hash(path: Path, _changed_at: int) -> str:
    with path.open("rb") as file:
        return file_digest(file, "sha256").hexdigest()


def _hub_config(name: str) -> Path:
    require_packages(name, "huggingface_hub")
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    try:
        cached = try_to_load_from_cache(name, "config.json")
        return Path(cached if isinstance(cached, str) else hf_hub_download(name, "config.json"))
    except Exception as error:
        raise InputError(
            msg(
                "hf/{name} is not a model's folder, and the Hugging Face hub did not "
                "give it ({kind}). Check the name, as in hf/{example}. Behind a "
                "firewall, set HF_ENDPOINT to a mirror, or give the path of a copy.",
                name=name,
                kind=type(error).__name__,
                example=ADVISED_MODEL,
            )
        ) from None


class CrossEncoder:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint

    @cached_property
    def _loaded(self) -> tuple[Any, Any]:
        import torch
        import transformers

        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        source = self._checkpoint.source
        pin = {} if Path(source).is_dir() else {"revision": self._checkpoint.revision}
        try:
            tokenizer = transformers.AutoTokenizer.from_pretrained(source, **pin)
            model = transformers.AutoModelForSequenceClassification.from_pretrained(
                source, dtype=torch.float32, **pin
            )
        except Exception as error:
            raise FatalError(
                msg("hf/{name} cannot be loaded: {error}", name=source, error=error)
            ) from None
        return tokenizer, model.to("cuda" if torch.cuda.is_available() else "cpu").eval()

    def unload(self) -> None:
        vars(self).pop("_loaded", None)

    @property
    def max_tokens(self) -> int:
        tokenizer, model = self._loaded
        positions = getattr(model.config, "max_position_embeddings", _LONGEST_INPUT)
        # RoBERTa spends two of its positions on padding.
        limit = min(tokenizer.model_max_length, positions - 2, _LONGEST_INPUT)
        return int(limit - tokenizer.num_special_tokens_to_add(pair=True))

    def count_tokens(self, text: str) -> int:
        return len(self._loaded[0](text, add_special_tokens=False)["input_ids"])

    def probabilities(self, pairs: Sequence[tuple[str, str]]) -> list[list[float]]:
        import torch

        tokenizer, model = self._loaded
        lengths = [self.count_tokens(first) + self.count_tokens(second) for first, second in pairs]
        # Pairs of like length go together, so that little work is spent on padding.
        waiting = sorted(range(len(pairs)), key=lambda index: -lengths[index])
        found: dict[int, list[float]] = {}
        while waiting:
            size = max(1, min(16, _TOKENS_IN_A_BATCH // (lengths[waiting[0]] + 1)))
            batch, waiting = waiting[:size], waiting[size:]
            firsts, seconds = zip(*(pairs[index] for index in batch), strict=True)
            inputs = tokenizer(list(firsts), list(seconds), padding=True, return_tensors="pt")
            with torch.inference_mode():
                logits = model(**inputs.to(model.device)).logits
            shares = logits.sigmoid() if logits.shape[1] == 1 else logits.softmax(-1)
            found.update(zip(batch, shares.tolist(), strict=True))
        return [found[index] for index in range(len(pairs))]


def windows(text: str, max_tokens: int, scorer: Scorer) -> list[str]:
    """Overlapping pieces of at most `max_tokens` each, which together hold all of the text."""
    if len(text) < 8 or scorer.count_tokens(text) <= max_tokens:
        return [text]
    end, start = len(text) * 3 // 5, len(text) * 2 // 5
    slack = min(20, len(text) // 10)
    end = max(end, text.find(" ", end, end + slack))
    start = max(start, text.find(" ", start, start + slack))
    halves = text[:end], text[start:].lstrip()
    return [piece for half in halves for piece in windows(half, max_tokens, scorer)]
