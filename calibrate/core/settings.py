"""YAML settings, checked against a model, with errors that name the key and the fix."""

import re
from collections.abc import Hashable, Mapping
from pathlib import Path
from typing import Any, Self

import yaml
from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from calibrate.core.errors import InputError, suggest
from calibrate.core.text_files import read_text

# What a Chinese keyboard, a web page or the Tab key puts where YAML needs a colon or a space.
_LOOK_ALIKE = re.compile(r"^(?: *[\t\xa0\u3000]|[ -]*[a-z_]+(?:：|:[\xa0\u3000]))", re.MULTILINE)


class Settings(BaseModel):
    """A frozen model in which an unknown key is an error that suggests the nearest one."""

    model_config = ConfigDict(
        frozen=True, extra="forbid", allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if isinstance(given, Mapping):
            known = [field.alias or name for name, field in cls.model_fields.items()]
            for key in given:
                if key not in known:
                    raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return given

    @classmethod
    def parse(cls, given: Any, where: str) -> Self:
        """Check `given`; `where` names its source in any error."""
        if not isinstance(given, Mapping | cls):
            raise InputError(f"{where}: expected lines of 'key: value'.")
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            # The values are left out: a mistyped setting may hold a key.
            problems = [
                ": ".join([where, *map(str, problem["loc"]), problem["msg"]])
                for problem in error.errors()
            ]
            raise InputError("\n".join(problems).replace("Value error, ", "")) from None


class _Loader(yaml.SafeLoader):
    """Plain YAML keeps the last of two equal keys, and reads a forgotten limit as null, in silence.
    Either could loosen a policy."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        seen = set()
        for key, value in node.value:
            if not isinstance(key, yaml.ScalarNode):
                continue
            problem = f"the key '{key.value}' is given twice" if key.value in seen else None
            if key.value.startswith(("min_", "max_")) and value.value == "" and not value.style:
                problem = f"'{key.value}' has no value; give its limit, or write null for none"
            if problem:
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
            seen.add(key.value)
        return super().construct_mapping(node, deep)


def read_yaml(path: Path) -> Any:
    """The content of a YAML file; an empty file is an empty mapping."""
    text = read_text(path)
    try:
        content = yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{line}: not valid YAML: {error.problem}.{_about_look_alikes(text)}"
        ) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{path}: not valid YAML: {error}") from None
    return {} if content is None else content


def _about_look_alikes(text: str) -> str:
    if not (found := _LOOK_ALIKE.search(text)):
        return ""
    line = text.count("\n", 0, found.start()) + 1
    names = {"：": "a full-width colon", "\t": "a tab", "\xa0": "a no-break space"}
    name = names.get(found[0][-1], "a full-width space")
    return f" Line {line} has {name}; YAML needs a plain ':' and plain spaces."
