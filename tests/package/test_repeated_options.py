"""No option, on any command, silently replaces its earlier value."""

import pytest
from typer.main import get_command

from calibrate import InputError
from calibrate.cli import app
from calibrate.cli._answers import with_answers

ROOT = get_command(app)


def commands(command=ROOT, words=()):
    yield words, command
    for name, each in getattr(command, "commands", {}).items():
        yield from commands(each, (*words, name))


def two_values(option):
    flag = option.opts[0]
    if option.is_flag:
        return [flag, *option.secondary_opts[:1]] if option.secondary_opts else []
    return [flag, *["1"] * option.nargs, option.opts[-1], *["2"] * option.nargs]


def test_every_option_of_one_value_refuses_a_second():
    tried = 0
    for words, command in commands():
        for option in command.params:
            single = option.param_type_name == "option" and not option.multiple
            if single and (typed := two_values(option)):
                with pytest.raises(InputError, match=f"^{option.opts[0]} takes one value"):
                    ROOT.make_context("calibrate", [*words, *typed])
                tried += 1
    assert tried > 100


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        ("--seed=1 --seed 2", "--seed takes one value, and was given '1', '2'"),
        ("--column id=a --column id=b", "--column id takes one value, and was given 'a', 'b'"),
        ("--label-word ok=pass --label-word ok=fail", "--label-word ok takes one value"),
        ("--seed 1 --seed=1 --column id=a --column id=a --rows a=1 --rows a=2", "absent.csv"),
    ],
)
def test_the_error_names_the_option_and_the_same_value_may_repeat(typed, said, cli, tmp_path):
    outcome = cli("labels", "next", tmp_path / "absent.csv", "--out", "new.csv", *typed.split())
    assert (outcome.status, said in outcome.said) == (2, True)


@pytest.mark.parametrize("typed", [["--column", "label=typo"], ["--column=label=typo"]])
def test_a_suggested_command_repeats_no_option(typed):
    suggested = with_answers(["certify", *typed, "--column", "id=n"], ["--column", "label=said"])
    assert suggested.endswith("calibrate certify --column id=n --column label=said")
