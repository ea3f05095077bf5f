"""What was released still exists, unchanged. Anything may be added.

`released/interface.json` is never edited to make a test pass. At a release, add to it what is new.
"""

import contextlib
import inspect
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from typer.main import get_command

import calibrate
from calibrate.cli import app, main
from tests.package.stored_labs import unpack

RELEASED = json.loads((Path(__file__).parent / "released" / "interface.json").read_bytes())

SCORE = "score second new.jsonl --judge steady --study study.yaml --out scored --spot-check 4"
RATE = "new-labels.csv scored/verdicts.csv"
PRINTING_JSON = {
    "audit": "audit second --baseline first",
    "check": "check second --judge steady",
    "compare": "compare second steady slips",
    "compare by factor": "compare second",
    "estimate": f"estimate {RATE} --baseline scored/verdicts.csv --min-rate 0.1 --max-drop 0.5",
    "estimate of several metrics": f"estimate {RATE} {RATE} --metric one --metric two",
    "plan": "plan --accuracy 0.5",
    "score": SCORE,
}
JUDGES = {"steady", "slips", "vote", "ladder", "x", "y"}
WAIVED = ["min_kappa", "min_recall", "max_position_bias", "max_length_bias", "max_self_preference"]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    folder = unpack("1-rounds", tmp_path_factory.mktemp("lab"))
    with contextlib.chdir(folder):
        yield folder


@pytest.fixture(scope="module")
def returned(lab):
    return objects_returned()


@pytest.fixture(scope="module")
def outputs(returned):
    return json_outputs(returned)


def objects_returned():
    """One of each kind of object that a public call gives."""
    steps = []
    rate = calibrate.estimate(*RATE.split())
    return {
        "audit": calibrate.audit("second", "first"),
        "certify": recorded(["pass", "fail"]),
        "check": calibrate.check("second", "steady"),
        "compare": calibrate.compare("second", "steady", "slips"),
        "compare by factor": calibrate.compare("second"),
        "estimate": rate,
        "estimate's figures": rate.labels_only,
        "load_judge": calibrate.load_judge("second", study="study.yaml", judge="steady"),
        "plan": calibrate.plan(0.5),
        "run": calibrate.run(combined_study(), round="first", progress=steps.append),
        "run's progress": steps[-1],
    }


def combined_study():
    more = "- {name: vote, panel: [steady, slips]}\n- {name: ladder, cascade: [steady, slips]}\n"
    study = Path("study.yaml").read_text(encoding="utf-8").replace("policy:", f"{more}policy:")
    Path("combined.yaml").write_text(study, encoding="utf-8")
    return "combined.yaml"


def recorded(words, **options):
    """Two judges, against three raters. `x` is always right, and `y` where it is sure."""
    rows = range(60)
    labels = pd.DataFrame({"id": rows, "label": [words[row % len(words)] for row in rows]})
    samples = pd.DataFrame({"id": rows, "topic": "all"})
    for side in ["_a", "_b"] if "tie" in words else [""]:
        samples[f"answer{side}"] = ["word " * (1 + (row + ord(f" {side}"[-1])) % 7) for row in rows]
        samples[f"generator{side}"] = [
            ["gpt-4o", "gpt-4o-mini", "llama-3"][(row // 5 + ord(f" {side}"[-1])) % 3]
            for row in rows
        ]
    right = labels.rename(columns={"label": "verdict"}).assign(model="gpt-4o", confidence=0.9)
    unsure = right.assign(confidence=[0.6] * 30 + [0.9] * 30)
    unsure.loc[:29, "verdict"] = [words[(row + len(words) // 2) % len(words)] for row in range(30)]
    verdicts = pd.concat(
        judge.assign(judge=name, rubric=name, order=order)
        for name, judge in (("x", right), ("y", unsure))
        for order in ("ab", "ba")
    )
    raters = pd.concat(labels.assign(rater=name) for name in ("r1", "r2", "r3"))
    policy = dict.fromkeys([*WAIVED, "max_leniency"]) | {"min_agreement": 0.75, "escalate": True}
    return calibrate.certify(samples, raters, verdicts, slices="topic", policy=policy, **options)


def json_outputs(returned):
    outputs = {
        "result.json of run": returned["run"].to_dict(),
        "result.json of certify": returned["certify"].to_dict(),
        "result.json on grades": recorded([1, 2, 3, 4, 5], scale="1-5").to_dict(),
        "result.json on pairs": recorded(["a", "b", "tie"]).to_dict(),
    }
    for name, line in PRINTING_JSON.items():
        with contextlib.redirect_stdout(io.StringIO()) as printed, pytest.raises(SystemExit):
            main([*line.split(), "--json"])
        outputs[f"{name} --json"] = json.loads(printed.getvalue())
    return outputs | {"score.json": json.loads(Path("scored/score.json").read_bytes())}


def keys_of(content, path="$", found=None):
    """The keys of each object within, by its path. A judge's name is `*`, and a list `[]`."""
    found = {} if found is None else found
    if isinstance(content, list):
        for part in content:
            keys_of(part, f"{path}[]", found)
    elif isinstance(content, dict):
        for key, part in content.items():
            name = "*" if key in JUDGES else key
            found.setdefault(path, set()).add(name)
            keys_of(part, f"{path}.{name}", found)
    return found


def parameters_of(call):
    """Each as `name: KIND`, and then ` = default` if it has one."""
    described = []
    for name, each in inspect.signature(call).parameters.items():
        default = "a function" if callable(each.default) else repr(each.default)
        given = "" if each.default is each.empty else f" = {default}"
        described.append(f"{name}: {each.kind.name}{given}")
    return described


def assert_takes_the_released_calls(call, released):
    now = parameters_of(call)
    assert [each for each in now if each in released] == released
    positional = [each for each in released if "POSITIONAL" in each]
    assert now[: len(positional)] == positional
    assert all(" = " in each or "VAR_" in each for each in now if each not in released)


def command_named(words):
    command = get_command(app)
    for word in words.split()[1:]:
        command = command.commands[word]
    return command


def usage_of(command):
    """Its arguments in order, and its options by each of their spellings."""
    arguments, options = [], {}
    for each in command.params:
        default = each.default.as_posix() if isinstance(each.default, Path) else each.default
        takes = "many values" if each.multiple or each.nargs != 1 else "a value"
        terms = "required" if each.required else f"default {default!r}"
        if each.param_type_name == "argument":
            arguments.append(f"{takes}, {terms}")
        else:
            described = f"{'a flag' if each.is_flag else takes}, {terms}"
            options |= dict.fromkeys([*each.opts, *each.secondary_opts], described)
    return {"arguments": arguments, "options": options}


def test_every_released_name_is_still_public():
    assert set(RELEASED["names"]) <= set(calibrate.__all__)
    assert all(hasattr(calibrate, name) for name in RELEASED["names"])


@pytest.mark.parametrize("name", RELEASED["calls"])
def test_a_call_keeps_its_parameters_and_needs_no_new_one(name):
    assert_takes_the_released_calls(getattr(calibrate, name), RELEASED["calls"][name])


@pytest.mark.parametrize("name", RELEASED["errors"])
def test_an_error_is_caught_as_before_and_keeps_its_exit_status(name):
    error, released = getattr(calibrate, name), RELEASED["errors"][name]
    assert set(released["caught_as"]) <= {base.__name__ for base in error.__mro__}
    assert error.exit_status == released["exit_status"]


@pytest.mark.parametrize("name", RELEASED["returned"])
def test_what_a_call_returns_keeps_its_attributes_and_methods(returned, name):
    found, released = returned[name], RELEASED["returned"][name]
    for attribute in released["attributes"]:
        assert not callable(getattr(found, attribute)), attribute
    for method, parameters in released["methods"].items():
        assert_takes_the_released_calls(getattr(found, method), parameters)


def test_a_policy_keeps_its_keys_and_their_defaults():
    policy = calibrate.Policy()
    assert {key: getattr(policy, key) for key in RELEASED["policy"]} == RELEASED["policy"]
    assert calibrate.Policy(**RELEASED["policy"]) == policy


@pytest.mark.parametrize("words", RELEASED["commands"])
def test_a_command_keeps_its_arguments_and_options_and_needs_no_new_one(words):
    now, released = usage_of(command_named(words)), RELEASED["commands"][words]
    if words == "calibrate labels next":
        # With --study it needs no samples, and has another count. tests/queues holds the old one.
        optional, count = "a value, default None", released["options"]["--count"]
        options = released["options"] | {"--count": count.replace("100", "None")}
        released = {"arguments": [optional], "options": options}
    if words == "calibrate split":
        released = released | {"arguments": ["many values, required"]}  # One file is still enough.
    if words == "calibrate certify":  # One --scale still holds for all; several name a criterion.
        options = released["options"] | {"--scale": "many values, default None"}
        released = released | {"options": options}
    if words.startswith("calibrate labels "):
        # These may repeat, and a study may stand in for the rubric, or for what is reviewed.
        repeatable = {"--rubric", "--scale"} & released["options"].keys()
        options = released["options"] | dict.fromkeys(repeatable, "many values, default None")
        arguments = ["a value, default None"] if "review" in words else released["arguments"]
        released = {"arguments": arguments, "options": options}
    known = len(released["arguments"])
    assert now["arguments"][:known] == released["arguments"]
    assert {flag: now["options"].pop(flag, None) for flag in released["options"]} == (
        released["options"]
    )
    assert not any(
        "required" in new for new in [*now["arguments"][known:], *now["options"].values()]
    )


@pytest.mark.parametrize("name", RELEASED["outputs"])
def test_json_keeps_its_keys(outputs, name):
    now = keys_of(outputs[name])
    lost = [
        f"{path}.{key}"
        for path, keys in RELEASED["outputs"][name].items()
        for key in keys.split()
        if key not in now.get(path, ())
    ]
    assert lost == []
