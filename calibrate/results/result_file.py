"""Reading result.json and the translations of its sentences. This loads no pandas."""

import json
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from calibrate.core.criteria import check_folder_names
from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import Message, listed, msg, restored, translations
from calibrate.results.overview import OVERVIEW_FORMAT
from calibrate.results.study import DEV_ONLY, MODEL_LABELLED, RESULT_FORMAT, StudyResult

EVIDENCE_FORMAT = 2
OVERVIEW_FILE = "overview.json"

_CODES_IN_FORMAT_1 = {
    "It was measured on the dev items only, which certify nothing.": DEV_ONLY,
    "These samples are model-labelled: the figures show agreement with a model, not with people.": (
        MODEL_LABELLED
    ),
}


def result_folder(path: Path) -> Path:
    """Users may name a result by its folder or by its result.json."""
    return path.parent if path.is_file() and path.name == "result.json" else path


def earlier_folders(folder: Path) -> list[Path]:
    """The results that reruns into this folder have put aside, oldest first."""
    numbered = [path for path in (folder / "earlier").glob("*") if path.name.isdecimal()]
    return sorted(numbered, key=lambda path: int(path.name))


def read_result(path: Path) -> StudyResult:
    """result.json is enough; without its evidence, the sentences are in English only."""
    folder = result_folder(path)
    if names := criteria_in(folder):
        raise InputError(
            msg(
                "{path} holds a result for each criterion. Name one: {folders}.",
                path=folder,
                folders=listed(str(folder / name) for name in names),
            )
        )
    stored = read_versioned(folder / "result.json", RESULT_FORMAT)
    messages = {}
    with suppress(InputError, LookupError, TypeError, AttributeError):
        messages = _read_messages(read_index(folder / "evidence"))
    try:
        return StudyResult.from_stored(stored, messages)
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError(
            msg("{path}: its result.json is damaged, or was not written by calibrate.", path=path)
        ) from None


def criteria_in(folder: Path) -> list[str]:
    """The folders under an overview; none if this is an ordinary result."""
    path = folder / OVERVIEW_FILE
    if not path.is_file() or (folder / "result.json").exists():
        return []
    names = read_versioned(path, OVERVIEW_FORMAT).get("criteria")
    if not names or not isinstance(names, dict):
        raise InputError(
            msg("{path}: this is damaged, or was not written by calibrate.", path=path)
        )
    check_folder_names(names, str(path))
    return list(names)


def read_index(evidence: Path) -> dict[str, Any]:
    return read_versioned(evidence / "index.json", EVIDENCE_FORMAT)


def stored_messages(result: StudyResult) -> dict[str, Any]:
    """What the evidence keeps of each sentence, besides its English."""
    return {
        str(each): {
            "translations": translations(each),
            "quotes_data": each.quotes_data,
            "code": each.code,
        }
        for each in _messages_in(result.to_dict())
    }


def to_json(content: Any) -> str:
    """Strict JSON, with Chinese left readable."""
    return json.dumps(content, ensure_ascii=False, indent=2, allow_nan=False) + "\n"


def read_versioned(path: Path, newest: int) -> dict[str, Any]:
    """A JSON file that this lab wrote, in a format that this release knows."""
    try:
        content: dict[str, Any] = json.loads(path.read_bytes())
        too_new = content["format"] > newest
    except OSError as error:
        raise InputError(
            msg(
                "{path}: cannot be read: {cause}. Give the folder that `calibrate run` or "
                "`calibrate certify` wrote.",
                path=path,
                cause=recognized(error.strerror),
            )
        ) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError(
            msg("{path}: this is damaged, or was not written by calibrate.", path=path)
        ) from None
    if too_new:
        raise InputError(
            msg(
                "{path}: format {format} is from a newer release. Upgrade calibrate.",
                path=path,
                format=content["format"],
            )
        )
    return content


def _read_messages(index: Mapping[str, Any]) -> dict[str, Message]:
    stored = _from_format_1(index) if index["format"] == 1 else index["messages"]
    return {
        english: restored(english, each["translations"], each["quotes_data"], each["code"])
        for english, each in stored.items()
    }


def _from_format_1(index: Mapping[str, Any]) -> dict[str, Any]:
    """It kept only the Chinese. A warning about a file opens with the file's name in both."""
    about_judges = {warning for judge in index["judges"] for warning in judge["warnings"]}
    return {
        english: {
            "translations": {"zh": chinese},
            "quotes_data": english in about_judges
            or chinese.partition("：")[0] == english.partition(": ")[0],
            "code": _CODES_IN_FORMAT_1.get(english),
        }
        for english, chinese in index["chinese"].items()
    }


def _messages_in(content: Any) -> Iterator[Message]:
    if isinstance(content, Message):
        yield content
    elif isinstance(content, Mapping | list):
        for part in content.values() if isinstance(content, Mapping) else content:
            yield from _messages_in(part)
