"""Several questions about the same samples. Each has a result in a folder of its name."""

import re
import unicodedata
from collections.abc import Iterable

from calibrate.core.errors import InputError
from calibrate.core.messages import msg

_LONGEST_NAME = 60
_TAKEN = re.compile(r"con|prn|aux|nul|com\d|lpt\d|earlier|evidence")
"""By Windows, and by the folders of a result."""


def check_folder_names(names: Iterable[str], where: str) -> None:
    """Refuse a name that cannot be a folder of its own on every system."""
    seen: dict[str, str] = {}
    for name in names:
        key = re.sub(r"[\s_-]", "", unicodedata.normalize("NFKC", name).casefold())
        plain = all(unicodedata.category(each)[0] in "LMN" or each in " _-" for each in name)
        fits = key and name == name.strip(" -") and len(name) <= _LONGEST_NAME
        if not plain or not fits or _TAKEN.fullmatch(key):
            raise InputError(
                msg(
                    "{where}: the criterion {name} cannot be a folder's name. Choose another, of "
                    "up to 60 letters or digits in any language, with _, - or spaces between them.",
                    where=where,
                    name=repr(name),
                )
            )
        if key in seen:
            raise InputError(
                msg(
                    "{where}: the criteria '{first}' and '{second}' differ only in case or "
                    "spacing, so their labels and folders would be mixed up. Rename one.",
                    where=where,
                    first=seen[key],
                    second=name,
                )
            )
        seen[key] = name
