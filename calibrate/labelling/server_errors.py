"""What a failed request to Label Studio means, and what to do about it."""

from collections.abc import Iterator
from contextlib import contextmanager

from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import msg

KEY_VARIABLE = "LABEL_STUDIO_API_KEY"


@contextmanager
def explained(url: str, key: str) -> Iterator[None]:
    import httpx
    from label_studio_sdk.core.api_error import ApiError
    from label_studio_sdk.core.parse_error import ParsingError

    again = msg("Nothing is lost: run the same command again.")
    elsewhere = msg("{url} does not answer like Label Studio. Check the address.", url=url)
    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise StoppedError(
            msg(
                "Label Studio at {url} cannot be reached: {why}. {again}",
                url=url,
                why=told(error, key),
                again=again,
            )
        ) from None
    except ApiError as error:
        status = error.status_code or 0
        detail = error.body.get("detail") if isinstance(error.body, dict) else None
        said = msg("Label Studio at {url} answered {status}", url=url, status=status)
        if status in (401, 403):
            raise InputError(
                msg(
                    "{said}: {why}. Copy a personal access token from its Account & Settings "
                    "page to {variable}.",
                    said=said,
                    why=told(detail, key) if detail else msg("not allowed"),
                    variable=KEY_VARIABLE,
                )
            ) from None
        if status >= 500 or status in (408, 429):
            raise StoppedError(
                msg(
                    "{said}: {why}. {again}",
                    said=said,
                    why=told(detail, key) if detail else msg("busy"),
                    again=again,
                )
            ) from None
        if status < 400 or status == 404:
            raise InputError(elsewhere) from None
        raise InputError(msg("{said}: {why}", said=said, why=told(error.body, key))) from None
    except (ParsingError, ValueError):
        raise InputError(elsewhere) from None


def told(words: object, key: str) -> str:
    """What the server said, on one line and without the key."""
    return " ".join(str(words).replace(key, "[key]").split())[:500].rstrip(".")
