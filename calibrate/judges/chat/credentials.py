"""Which key, login and headers go to a server, and which texts must never come back from it."""

import json
import os
import re
from base64 import b64encode
from contextlib import suppress
from urllib.parse import quote, unquote

from calibrate.core.errors import InputError
from calibrate.core.messages import msg
from calibrate.core.secrets import VARIABLE, without_keys
from calibrate.judges.chat.endpoints import PUBLIC_QUERY, Endpoint, Provider
from calibrate.judges.chat.environment import environment_value, with_keys, with_settings
from calibrate.judges.config import JudgeConfig

_KEY_HEADERS = ("authorization", "x-api-key", "api-key")
_ACCOUNT_HEADERS = ("OpenAI-Organization", "OpenAI-Project")
_PROTOCOL_HEADERS = ("accept", "content-type", "anthropic-version")


def find_key(endpoint: Endpoint, config: JudgeConfig) -> str | None:
    """The key to send, or `InputError` if one is called for and missing."""
    if endpoint.key_name is None:
        return None
    key = environment_value(endpoint.key_name, config.folder)
    name = _shown_name(endpoint.key_name)
    if key is None:
        raise InputError(
            msg(
                "Judge '{name}' needs an API key, and {variable} is not set. Set it in the "
                "environment, or add it as NAME=key to {path}.",
                name=config.name,
                variable=name,
                path=config.folder / ".env",
            )
        )
    if not (key.isascii() and key.isprintable()):
        raise InputError(
            msg("{name} holds characters that no API key has. Copy the key again.", name=name)
        )
    return key


def _shown_name(key_name: str) -> str:
    """A variable's name for a message, unless it might be a key that was pasted in its place."""
    looks_like_a_key = len(key_name) >= 20 and re.search(r"[a-z].*\d|\d.*[a-z]|\w{48}", key_name)
    return msg("the variable that api_key_env names") if looks_like_a_key else key_name


def key_hint(endpoint: Endpoint, provider: Provider) -> str:
    """What to do when the server does not let us in."""
    if endpoint.key_name:
        return msg("Check the key in {variable}.", variable=_shown_name(endpoint.key_name))
    if endpoint.login:
        return msg("Check the login in 'base_url'.")
    return msg(
        "No key was sent, because this is not the provider's own server. Name the variable that "
        "holds its key, as in 'api_key_env: {provider}_API_KEY'.",
        provider=provider.name.upper(),
    )


def sent_headers(
    endpoint: Endpoint, provider: Provider, config: JudgeConfig, key: str | None
) -> dict[str, str | None]:
    """Headers over the SDK's own, where None removes one.

    An SDK adds headers from the environment to every request. Like the provider's key, they are
    for the usual server alone, and they give way to a key or login that the judge names.
    """
    ambient = _ambient_headers(provider)
    headers: dict[str, str | None] = {}
    if not endpoint.is_usual:
        unwanted = (*ambient, *_ACCOUNT_HEADERS)
        headers = {name: None for name in unwanted if name.lower() not in _PROTOCOL_HEADERS}
    own = _own_headers(endpoint, provider, config, key)
    if config.api_key_env or endpoint.login or not endpoint.is_usual:
        headers |= {name: None for name in ambient if name.lower() in _KEY_HEADERS}
        return headers | own
    replaced = {name.lower() for name in ambient}
    return {name: value for name, value in own.items() if name.lower() not in replaced}


def _own_headers(
    endpoint: Endpoint, provider: Provider, config: JudgeConfig, key: str | None
) -> dict[str, str | None]:
    header = endpoint.service.key_headers.get(provider.name)
    headers: dict[str, str | None] = {header: key} if header else {}
    if not endpoint.login:
        return headers | {"Authorization": None if header else f"Bearer {key or 'no-key'}"}
    if key and not header:
        raise InputError(
            msg(
                "Judge '{name}' has both a login in its address and api_key_env, and a request "
                "can carry only one. Remove the one that the server does not ask for.",
                name=config.name,
            )
        )
    return headers | {"Authorization": f"Basic {_encoded_login(endpoint, config)}"}


def _encoded_login(endpoint: Endpoint, config: JudgeConfig) -> str:
    name, _, password = endpoint.login.partition(":")
    return b64encode(with_keys(unquote(f"{name}:{password}"), config).encode()).decode()


def _ambient_headers(provider: Provider) -> dict[str, str]:
    lines = os.environ.get(f"{provider.name.upper()}_CUSTOM_HEADERS", "").split("\n")
    pairs = (line.split(":", 1) for line in lines if ":" in line)
    return {name.strip(): value.strip() for name, value in pairs}


def secrets_of(endpoint: Endpoint, provider: Provider, config: JudgeConfig) -> list[str]:
    """Every text that must be taken out of a server's words, longest first."""
    extra_body = with_settings(config.extra_body, config)
    guessed: list[str] = []
    without_keys([endpoint.url, extra_body, _ambient_headers(provider)], guessed)
    # A part of the address may be the model's name, which replies must keep.
    found = [text.split()[-1] for text in guessed if text.strip() and text not in config.model_id]
    found += [value for name, value in endpoint.query.items() if name != PUBLIC_QUERY]
    typed = json.dumps([endpoint.url, endpoint.login, endpoint.query, extra_body])
    for name in (*VARIABLE.findall(typed), endpoint.key_name):
        found.append((name and environment_value(name, config.folder)) or "")
    if endpoint.login:
        found.append(unquote(endpoint.login.split(":", 1)[-1]))
        with suppress(InputError):
            found.append(_encoded_login(endpoint, config))
    spellings = {*found, *(quote(text, safe="") for text in found)}
    return sorted(spellings - {""}, key=len, reverse=True)
