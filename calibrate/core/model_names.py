"""Which names mean the same model, and which the same family."""

import re

_FAMILIES = {
    "gpt": r"(chat)?gpt(?!\W?(j|neo|4all))|o\d\b|davinci|text-davinci|openai",
    "claude": r"claude|anthropic|opus|sonnet|haiku",
    "gemini": r"gemini|gemma|palm|bard|google",
    "llama": r"(meta-?|code-?)?llama|meta\b",
    "qwen": r"qwen|qwq|tongyi|通义|千问",
    "mistral": r"mi[sx]tral|ministral|codestral|magistral",
    "glm": r"(chat)?glm|zhipu|智谱",
    "ernie": r"ernie|文心",
    "kimi": r"kimi|moonshot",
    "doubao": r"doubao|豆包",
    "hunyuan": r"hunyuan|混元",
}
_SNAPSHOT = re.compile(
    r"[-_@: ](20\d\d-?\d\d-?\d\d|\d\d-\d\d|\d{4}|0\d\d|latest|preview|v\d:\d)$",
)
_CLOUD_PREFIX = re.compile(r"^((us|eu|apac|global)\.)?(anthropic|meta|mistral|amazon|openai)\.")
_PLACEHOLDER = re.compile(r"\W*|n/?a|nan|null|none|unknown|无|未知|python/.*", re.IGNORECASE)


def names_a_model(name: str) -> bool:
    """A function's path does not, and nor does what people type in a cell for "not known"."""
    return not _PLACEHOLDER.fullmatch(name.strip())


def _bare(name: str) -> str:
    bare = _CLOUD_PREFIX.sub("", name.strip().casefold().rstrip("/").rsplit("/", 1)[-1])
    while (shorter := _SNAPSHOT.sub("", bare)) != bare:
        bare = shorter
    return bare


def model_key(name: str) -> str:
    """The same text for `GPT4`, `openai/gpt-4` and `gpt-4-0613`."""
    return re.sub(r"[\W_]", "", _bare(name))


def family_key(name: str) -> str:
    """The model's family: a known maker's line, or else the first word of its name."""
    bare = _bare(name).replace("_", "-")
    for family, pattern in _FAMILIES.items():
        if re.match(pattern, bare):
            return family
    first_word = re.match(r"[^\W\d]+", bare)
    return first_word[0] if first_word else bare


def family_keys(name: str) -> set[str]:
    """Its family, and any that is named further on, as in `azure-gpt-4o` or `ft:gpt-4o:acme`."""
    bare = _bare(name).replace("_", "-")
    named = {key for key, line in _FAMILIES.items() if re.search(f"(?<![a-z0-9])({line})", bare)}
    return named | {family_key(name)}
