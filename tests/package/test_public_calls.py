"""Every public call explains its parameters, and its example works in a new lab."""

import doctest
import inspect
import re

import pytest

import calibrate

PUBLIC = {name: getattr(calibrate, name) for name in calibrate.__all__}
CALLS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}
# tests/labelling/test_calls.py runs the examples of these against mocks.
NEED_A_SERVER = {"labels_push", "labels_pull", "fetch_dataset"}
METHODS = {
    f"Result.{name}": method
    for name, method in inspect.getmembers(calibrate.Result, inspect.isroutine)
    if not name.startswith("_")
}


@pytest.mark.parametrize("name", CALLS | METHODS)
def test_every_parameter_is_documented(name):
    call = (CALLS | METHODS)[name]
    section = inspect.getdoc(call).partition("Args:\n")[2].partition("\n\n")[0]
    documented = re.findall(r"(?m)^    \**(\w+):", section)
    assert documented == [each for each in inspect.signature(call).parameters if each != "self"]


@pytest.mark.parametrize("name", [*sorted(CALLS.keys() - NEED_A_SERVER), "Policy", "Result"])
def test_the_example_gives_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    calibrate.init()
    text = inspect.getdoc(PUBLIC[name])
    example = doctest.DocTestParser().get_doctest(text, {"calibrate": calibrate}, name, None, 0)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert (outcome.attempted > 0, outcome.failed) == (True, 0)
