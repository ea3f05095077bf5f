"""Read a YAML file. This is apart from the settings, so that they load without the parser."""

from collections.abc import Hashable
from copy import deepcopy
from functools import lru_cache
from pathlib import Path
from typing import Any

import yaml

from calibrate.core.errors import InputError
from calibrate.core.library_wording import recognized
from calibrate.core.messages import msg, sentences
from calibrate.core.text_files import read_text
from calibrate.core.yaml_traps import blank_limit, holds_limits, key_problem, look_alike_hint


def _is_blank(node: yaml.Node) -> bool:
    return isinstance(node, yaml.ScalarNode) and node.value == "" and not node.style


class _Loader(yaml.SafeLoader):
    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Hashable, Any]:
        earlier: set[str] = set()
        for key, value in node.value:
            if isinstance(key, yaml.ScalarNode):
                if problem := key_problem(key.value, earlier, is_blank=_is_blank(value)):
                    raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
                earlier.add(key.value)
                for name, limit in value.value if isinstance(value, yaml.MappingNode) else ():
                    if _is_blank(limit) and holds_limits(key.value):
                        problem = blank_limit(name.value)
                        raise yaml.MarkedYAMLError(problem=problem, problem_mark=name.start_mark)
        return super().construct_mapping(node, deep)


@lru_cache(maxsize=32)
def _parse(text: str) -> Any:
    """Cached, since each judge of a grid reads the same rubric and the parser is slow."""
    return yaml.load(text, _Loader)


def read_yaml(path: Path) -> Any:
    """The content of a YAML file; an empty file is an empty mapping."""
    text = read_text(path)
    try:
        content = deepcopy(_parse(text))
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark
        where = msg("{path}, line {line}", path=path, line=mark.line + 1) if mark else path
        problem = msg(
            "{where}: not valid YAML: {cause}.", where=where, cause=recognized(error.problem)
        )
        raise InputError(sentences(problem, look_alike_hint(text))) from None
    except (yaml.YAMLError, RecursionError) as error:
        raise InputError(msg("{path}: not valid YAML: {error}", path=path, error=error)) from None
    return {} if content is None else content
