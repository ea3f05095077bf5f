"""One judge's way to its server, through an SDK. No key comes back in what the server says."""

import asyncio
import json
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager
from functools import cached_property
from importlib import import_module
from typing import Any

from calibrate.core.messages import msg, sentences
from calibrate.judges.chat.credentials import find_key, key_hint, secrets_of, sent_headers
from calibrate.judges.chat.endpoints import Endpoint, Provider
from calibrate.judges.chat.environment import with_keys
from calibrate.judges.chat.network import (
    CERTIFICATE_HINT,
    PROXY_HINT,
    PROXY_LOGIN_HINT,
    proxy_for,
    trusted_certificates,
)
from calibrate.judges.chat.server_errors import classify, parse_body, server_words
from calibrate.judges.config import JudgeConfig
from calibrate.judges.interface import (
    AccountError,
    CallError,
    Json,
    TransientError,
    UnreachableError,
)

# Local servers take placeholders such as "EMPTY" as keys, and a reply may use those words.
_SHORTEST_REAL_KEY = 12


class Connection:
    def __init__(self, server: Endpoint, provider: Provider, config: JudgeConfig) -> None:
        self._server, self._provider, self._config = server, provider, config
        self.key_hint = key_hint(server, provider)

    @cached_property
    def url(self) -> str:
        """The base URL with its keys, which is never to be written."""
        return str(with_keys(self._server.url, self._config))

    def check_ready(self) -> None:
        """Raise `InputError` for a missing key, or a proxy or certificates that cannot be used."""
        _ = self._options, self._route

    @cached_property
    def _options(self) -> Json:
        key = find_key(self._server, self._config)
        return {
            # Given no key at all, an SDK would reach for the provider's own in the environment.
            "api_key": key or "no-key",
            "base_url": self.url,
            "default_query": with_keys(self._server.query, self._config),
            "default_headers": sent_headers(self._server, self._provider, self._config, key),
        }

    @cached_property
    def _route(self) -> Json:
        proxy = proxy_for(self.url)
        return {"proxy": proxy, "verify": trusted_certificates(self.url, proxy)}

    @cached_property
    def _sdk(self) -> Any:
        return import_module(self._provider.name)

    @cached_property
    def client(self) -> Any:
        """The SDK's own."""
        sdk, timeout = self._sdk, self._config.timeout
        given = self._options["default_headers"].items()
        headers = {name: sdk.omit if value is None else value for name, value in given}
        return getattr(sdk, self._provider.client_class)(
            **self._options | {"default_headers": headers},
            max_retries=0,
            timeout=sdk.Timeout(timeout, connect=min(timeout, 15)),
            http_client=sdk.DefaultAioHttpClient(
                follow_redirects=False, trust_env=False, **self._route
            ),
        )

    async def close(self) -> None:
        if client := self.__dict__.pop("client", None):
            await client.close()

    async def post(self, path: str, content: bytes) -> Any:
        """The response, of any status, within the judge's `timeout`."""
        async with self.translated_errors(self._config.timeout):
            try:
                return await self._post(path, content)
            except self._sdk.APIStatusError as error:
                return error.response

    async def post_json(self, path: str, content: bytes) -> Json:
        async with self.translated_errors():
            return self.as_object((await self._post(path, content)).text)

    async def get_json(self, path: str, *, within: float | None = None, **options: Any) -> Json:
        async with self.translated_errors(within or self._config.timeout):
            return self.as_object(await self._get(path, options))

    async def get_lines(self, path: str) -> Iterator[Json]:
        async with self.translated_errors():
            # Not splitlines(), which also splits at characters that JSON leaves unescaped.
            lines = (await self._get(path, {})).split("\n")
        return (self.as_object(line) for line in lines if line.strip())

    # The typed methods rebuild each request and reply field by field, which takes more time than
    # the rest of a call and trusts the reply's shape. `post` and `get` let us skip that.
    async def _post(self, path: str, content: bytes) -> Any:
        url = self.url + path  # Given only the path, an SDK parses three URLs a call.
        response = await self.client.post(url, content=content, cast_to=self._raw_response)
        return response.http_response

    async def _get(self, path: str, options: Json) -> str:
        response = await self.client.get(path, cast_to=self._raw_response, options=options)
        return str(response.http_response.content.decode("utf-8", "replace"))

    @cached_property
    def _raw_response(self) -> Any:
        return self._sdk.AsyncAPIResponse[bytes]

    def as_object(self, text: str) -> Json:
        body = parse_body(self.redact(text, is_reply=True))
        if not isinstance(body, dict):
            raise TransientError(
                msg(
                    'Not the JSON that was expected: "{said}"',
                    said=server_words(body),
                )
            )
        return body

    @cached_property
    def _secrets(self) -> list[str]:
        return secrets_of(self._server, self._provider, self._config)

    def redact(self, text: str, *, is_reply: bool = False) -> str:
        for secret in self._secrets:
            if len(secret) >= _SHORTEST_REAL_KEY:
                for spelling in {secret, json.dumps(secret)[1:-1], secret.replace("/", r"\/")}:
                    text = text.replace(spelling, "[key]")
            elif not is_reply:
                text = re.sub(rf"(?<![\w-]){re.escape(secret)}(?![\w-])", "[key]", text)
        return text

    @asynccontextmanager
    async def translated_errors(self, deadline: float | None = None) -> AsyncIterator[None]:
        """The SDK's own timeout starts again with each byte. A file's transfer needs no other."""
        import aiohttp

        _ = self.client  # Importing the SDK takes seconds, which are not the server's.
        try:
            async with asyncio.timeout(deadline):
                yield
        except self._sdk.APIStatusError as error:
            body = parse_body(self.redact(error.response.text))
            headers = error.response.headers
            raise classify(error.status_code, body, headers, {}, self.key_hint) from None
        except (self._sdk.APIConnectionError, aiohttp.ClientError, TimeoutError) as error:
            raise self._without_response(error) from None

    def _without_response(self, cause: BaseException) -> CallError:
        import aiohttp

        while cause.__cause__ and not isinstance(cause, aiohttp.ClientError | TimeoutError):
            cause = cause.__cause__
        if isinstance(cause, aiohttp.ClientHttpProxyError):
            # Its text holds the proxy's address, which may hold a password.
            said: str = msg("The proxy answered HTTP {status}.", status=cause.status)
            if cause.status == 407:
                return AccountError(sentences(said, PROXY_LOGIN_HINT))
            return UnreachableError(sentences(said, PROXY_HINT))
        said = server_words(self.redact(str(cause) or type(cause).__name__))
        if isinstance(cause, aiohttp.ClientConnectorCertificateError):
            return AccountError(
                msg(
                    'No trusted connection: "{said}" {hint}',
                    said=said,
                    hint=CERTIFICATE_HINT,
                )
            )
        if isinstance(cause, aiohttp.ClientConnectorError | aiohttp.ConnectionTimeoutError):
            hint = (
                PROXY_HINT
                if self._route["proxy"]
                else msg("Check that the server is up, and 'base_url'.")
            )
            return UnreachableError(msg('No connection: "{said}" {hint}', said=said, hint=hint))
        if isinstance(cause, TimeoutError):
            said = msg(
                "nothing came within the 'timeout' of {timeout:g} seconds",
                timeout=self._config.timeout,
            )
        return TransientError(msg("No reply: {said}.", said=said))
