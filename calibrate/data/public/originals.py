"""A set's original files, from a folder or a server, each checked against its checksum."""

from concurrent.futures import ThreadPoolExecutor
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import urlopen

from calibrate.core.errors import InputError, StoppedError
from calibrate.core.messages import msg, sentences
from calibrate.core.text_files import reading, replacing
from calibrate.data.public.catalogue import PublicSet

_MAX_BYTES = 16_000_000  # The largest file has 2.2 MB.
_TIMEOUT_SECONDS = 60
_AT_ONCE = 4


def read_originals(public: PublicSet, folder: Path) -> dict[str, bytes]:
    """From a copy of the makers' repository."""
    files = {}
    for name, checksum in public.checksums.items():
        path = folder / name
        if not path.is_file():
            raise InputError(
                msg(
                    "{folder}: it has no '{name}'. {fix}",
                    folder=folder,
                    name=name,
                    fix=_how_to_copy(public),
                )
            )
        with reading(path), path.open("rb") as file:
            content = file.read(_MAX_BYTES)
        if not _matches(content, checksum):  # Git on Windows rewrites line ends on checkout.
            content = content.replace(b"\r\n", b"\n")
        files[name] = _checked(content, checksum, str(path), public)
    return files


def download_originals(public: PublicSet, address: str, kept_in: Path) -> dict[str, bytes]:
    """From a server. What arrives whole is kept, so a second try fetches only the rest."""
    checksums = public.checksums

    def fetch(name: str) -> bytes:
        path, url = kept_in / name, f"{address.rstrip('/')}/{name}"
        with reading(path):
            if path.is_file() and _matches(content := path.read_bytes(), checksums[name]):
                return content
        content = _checked(_download(url, public), checksums[name], url, public)
        with replacing(path) as draft:
            draft.write_bytes(content)
        return content

    with ThreadPoolExecutor(_AT_ONCE) as pool:
        return dict(zip(checksums, pool.map(fetch, checksums), strict=True))


def _download(url: str, public: PublicSet) -> bytes:
    try:
        with urlopen(url, timeout=_TIMEOUT_SECONDS) as reply:
            content: bytes = reply.read(_MAX_BYTES)
            if reply.length and len(content) < _MAX_BYTES:
                raise ConnectionError(msg("the connection closed part-way"))
            return content
    except ValueError:
        raise InputError(
            msg("'{url}' is not an address. {fix}", url=url, fix=_how_to_copy(public))
        ) from None
    except (OSError, HTTPException) as error:
        problem = msg(
            "{url}: cannot be fetched: {cause}.", url=url, cause=getattr(error, "reason", error)
        )
        if isinstance(error, HTTPError) and error.code == 404:
            raise InputError(sentences(problem, _how_to_copy(public))) from None
        raise StoppedError(
            msg(
                "{problem} The same command goes on from here. If the server is out of reach: "
                "{fix}",
                problem=problem,
                fix=_how_to_copy(public),
            )
        ) from None


def _matches(content: bytes, checksum: str) -> bool:
    return sha256(content).hexdigest() == checksum


def _checked(content: bytes, checksum: str, where: str, public: PublicSet) -> bytes:
    if not _matches(content, checksum):
        raise InputError(
            msg(
                "{where}: its checksum is not that of the makers' file. {fix}",
                where=where,
                fix=_how_to_copy(public),
            )
        )
    return content


def _how_to_copy(public: PublicSet) -> str:
    return msg(
        "Give --from a copy of https://github.com/{repository} at the commit {commit}.",
        repository=public.repository,
        commit=public.commit,
    )
