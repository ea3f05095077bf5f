"""Nothing that is raised or warned of is plain English, which `--language` could not translate."""

import ast
import re

from calibrate.core.messages import LOCALES

PACKAGE = LOCALES.parent
SAYING = (ast.Call, ast.keyword, ast.Assign, ast.AugAssign, ast.AnnAssign)


def name_of(node):
    return getattr(node, "id", None) or getattr(node, "attr", "")


def is_plain(node):
    """Text in the source, or glued together, which leaves no message whatever the parts were."""
    match node:
        case ast.Constant(value=str(text)):
            return any(character.isalpha() for character in text)
        case ast.JoinedStr() | ast.Call(func=ast.Attribute(attr="join" | "format")):
            return True
        case ast.BinOp(op=ast.Add()):
            return any(map(is_plain, (node.left, node.right)))
        case ast.IfExp():
            return any(map(is_plain, (node.body, node.orelse)))
        case ast.List() | ast.Tuple():
            return any(map(is_plain, node.elts))
        case ast.ListComp() | ast.GeneratorExp():
            return is_plain(node.elt)
    return False


def said_by(node, errors):
    """The expressions of a node that a person may read."""
    match node:
        case ast.Call(func=ast.Attribute(attr="append" | "extend", value=target)):
            return node.args if name_of(target) == "warnings" else []
        case ast.Call() if name_of(node.func) in {"warn", "notify", "about_words", *errors}:
            return node.args[:1]
        case ast.Call(func=ast.Attribute(attr="error" | "lacks")):
            return node.args[1:]
        case ast.keyword(arg="warnings"):
            return [node.value]
        case ast.Assign(targets=[target]) | ast.AugAssign(target) | ast.AnnAssign(target):
            return [node.value] if name_of(target) in ("warning", "warnings", "notice") else []
    return []


def plain_lines(code, errors):
    nodes = (node for node in ast.walk(ast.parse(code)) if isinstance(node, SAYING))
    return [text.lineno for node in nodes for text in said_by(node, errors) if is_plain(text)]


def test_the_search_finds_each_way_to_lose_a_translation():
    code = """
raise InputError("No.")
raise InputError(f"{path}: {error}")
raise InputError("\\n".join(problems))
table.warn(msg("Odd.") + " Very.")
warnings.append(a if b else "Odd.")
warnings += ["Odd."]
raise table.error(rows, msg("blank"), "Fill it in.")
raise InputError(msg("No."))
"""
    assert sorted(plain_lines(code, {"InputError"})) == [2, 3, 4, 5, 6, 7, 8]


def test_every_error_and_warning_is_a_message():
    sources = {path: path.read_text(encoding="utf-8") for path in PACKAGE.rglob("*.py")}
    # The package's own errors, also those of a call, which a run passes on to the user.
    errors = {"about_columns", *re.findall(r"class (\w+Error)\(", "".join(sources.values()))}
    found = [
        f"{path.relative_to(PACKAGE)}:{line}"
        for path, code in sources.items()
        if re.search(r"raise |Error\(|warn|noti[cf]", code)
        for line in plain_lines(code, errors)
    ]
    assert found == []
