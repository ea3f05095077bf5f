import json
import subprocess
import sys

import pytest
import yaml

from calibrate import InputError
from calibrate.core.yaml_files import read_yaml
from calibrate.rubrics.rubric import BUILT_IN
from calibrate.study.load import load_study
from calibrate.study.study_file import study_schema
from tests.calling.labs import pair_samples, single_samples, write_study


@pytest.fixture
def load(tmp_path):
    """Load a study whose text follows `samples: samples.jsonl`."""

    def from_text(text, samples=4, encoding="utf-8"):
        path = write_study(tmp_path, [], samples)
        path.write_text(f"samples: samples.jsonl\n{text}\n", encoding=encoding)
        return load_study(path)

    return from_text


def test_a_grid_is_named_by_its_axes_and_pass_at_goes_to_the_graded_members(load):
    study = load("""judges:
      - name: claude
        model: anthropic/x
        scale: [binary, 1-5]
        pass_at: 4
        reasoning_first: [true, false]
        probes: [padding]""")
    assert [(judge.name, judge.pass_at) for judge in study.judges] == [
        ("claude[scale=binary,reasoning_first=true]", None),
        ("claude[scale=binary,reasoning_first=false]", None),
        ("claude[scale=1-5,reasoning_first=true]", 4),
        ("claude[scale=1-5,reasoning_first=false]", 4),
    ]
    assert study.judges[3].factors == {"scale": "1-5", "reasoning_first": False}
    assert {judge.probes for judge in study.judges} == {("padding",)}


def test_an_axis_that_does_not_apply_to_a_member_does_not_multiply_it(load):
    study = load("""judges:
      - {name: j, model: [openai/x, builtin/longer], temperature: [0, 0.5]}
      - {name: k, model: openai/x, scale: [binary, 1-5], pass_at: [3, 4]}""")
    assert study.names == (
        "j[model=openai/x,temperature=0]",
        "j[model=openai/x,temperature=0.5]",
        "j[model=builtin/longer]",
        "k[scale=binary]",
        "k[scale=1-5,pass_at=3]",
        "k[scale=1-5,pass_at=4]",
    )


@pytest.mark.parametrize(
    ("samples", "defaults"),
    [
        (single_samples(4), ("binary", "faithfulness", False, True)),
        (pair_samples(4), ("pairwise", "pairwise", True, True)),
    ],
)
def test_the_task_decides_the_defaults(samples, defaults, load):
    [judge] = load("judges: [{model: openai/x}]", samples).judges
    assert (judge.scale, judge.rubric, judge.swap, judge.reasoning_first) == defaults


def test_a_judge_file_is_named_after_itself_and_finds_its_rubric(load, tmp_path):
    (tmp_path / "more").mkdir()
    (tmp_path / "more/gpt.yaml").write_text("model: openai/x\nrubric: mine.yaml\n")
    (tmp_path / "more/mine.yaml").write_bytes((BUILT_IN / "faithfulness.yaml").read_bytes())
    [judge] = load(r"judges: [more\gpt.yaml]").judges
    assert (judge.name, judge.rubric) == ("gpt", str((tmp_path / "more/mine.yaml").resolve()))


def test_a_recorded_table_takes_its_own_reading_options_and_names(load, tmp_path):
    (tmp_path / "old.csv").write_text("id,grade\ns0,5\ns1,2\n")
    (tmp_path / "two.csv").write_text("id,judge,verdict\ns0,x,ok\ns0,y,ok\n")
    study = load("""judges:
      - {recorded: old.csv, name: gpt, model: gpt-4, scale: 1-5, pass_at: 4,
         own_names: mine, columns: {verdict: grade}}
      - {recorded: two.csv, name: q3, label_words: {ok: pass}}""")
    [judge] = study.recorded[0].judges
    assert study.names == ("gpt", "q3/x", "q3/y")
    assert (judge.model, judge.pass_at, judge.own_names) == ("gpt-4", 4, ("mine",))
    assert list(study.recorded[1].table["judge"]) == ["q3/x", "q3/y"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_study_is_read_as_windows_saves_it(encoding, load):
    text = (
        "judges:\n  - name: 客服回答的忠实度评判器\n    model: openai/x  # 先给出理由，再给出结论"
    )
    assert load(text, encoding=encoding).names == ("客服回答的忠实度评判器",)


def test_what_people_type_for_switches_lists_and_an_empty_policy_is_understood(load):
    study = load("""slices: Question
policy:
judges:
  model: openai/x
  swap: on
  reasoning_first: no
  probes: padding
  temperature: 1e-1
  structured_output: off""")
    [judge] = study.judges
    assert (judge.swap, judge.reasoning_first, judge.structured_output) == (True, False, False)
    assert (study.slices, judge.probes, judge.temperature) == (("question",), ("padding",), 0.1)
    assert study.policy.min_agreement == 0.9


def test_a_policy_may_be_a_file(load, tmp_path):
    (tmp_path / "policy.yaml").write_text("min_agreement: 0.8")
    assert load("policy: policy.yaml\njudges: [{model: openai/x}]").policy.min_agreement == 0.8


@pytest.mark.parametrize(
    ("judge", "words"),
    [
        ("{model: openai/x, reasoning_frist: true}", "Did you mean 'reasoning_first'"),
        ("{model: openai/x, api_key: made-up}", "Did you mean 'api_key_env'"),
        ("{model: openai/x, folder: here}", "unknown key 'folder'"),
        ("{name: j}", "model: Field required"),
        ("{model: }", "model"),
        ("{model: gpt-6-luna}", "openai/NAME"),
        ("{model: opnai/x}", "Did you mean 'openai'"),
        ("{model: builtin/longr}", "builtin/longer"),
        ("{model: openai/x, rubric: faithfulnes}", "Did you mean 'faithfulness'"),
        ("{model: openai/x, rubric: absent.yaml}", "absent.yaml"),
        ("{model: openai/x, probes: [paddin]}", "Did you mean 'padding'"),
        ("{model: openai/x, scale: [1, 5]}", "with a dash"),
        ("{model: openai/x, scale: 2026-01-05}", "with a dash"),
        ("{model: openai/x, scale: 1月5日}", "is not a scale"),
        ("{model: openai/x, scale: pairwise}", "human labels are binary"),
        ("{model: openai/x, pass_at: 4}", "needs a judge that grades"),
        ("{model: openai/x, scale: 1-5, pass_at: 9}", "does not divide"),
        ("{model: openai/x, name: no}", "Put it in quotes"),
        ("{model: openai/x, name: 4.10}", "Put it in quotes"),
        ("{model: openai/x, repeats: yes}", "expected a number"),
        ("{model: openai/x, repeats: 0}", "repeats"),
        ("{model: openai/x, swap: []}", "empty list"),
        ("{model: openai/x, swap: [true, on]}", "twice"),
        ("{model: openai/x, concurrency: [1, 2]}", "no axis"),
        ("{model: openai/x, base_url: 'localhost:8000'}", "http://localhost:8000/v1"),
        ("{model: openai/x, extra_body: {stream: true}}", "stream"),
        ("{model: openai/x, prices: {imput: 1}}", "Did you mean 'input'"),
        ("{model: anthropic/x, temperature: 0}", "takes no 'temperature'"),
        ("{model: builtin/longer, temperature: 0}", "would do nothing"),
        ("{recorded: old.csv, rubric: x}", "unknown key 'rubric'"),
        ("openai/x", "- model: openai/x"),
        ("7", "key: value"),
    ],
)
def test_a_mistake_in_a_judge_names_the_file_the_judge_and_the_fix(judge, words, load):
    with pytest.raises(InputError) as refused:
        load(f"judges: [{{model: builtin/always-pass}}, {judge}]")
    assert "study.yaml: judge 2" in str(refused.value)
    assert words in str(refused.value)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("judge: []", "Did you mean 'judges'"),
        ("judges: []", "at least 1"),
        ("model: openai/x", "one judge's file"),
        ("judges: [{model: openai/x}, {model: openai/x}]", "2 judges are named"),
        ("judges: [{model: openai/x}]\npolicy: {min_agrement: 1}", "Did you mean 'min_agreement'"),
        ("judges: [{model: openai/x}]\nslices: [topic]", "no column 'topic'"),
        ("judges: [{model: openai/x}]\nslices: [on]", "Put it in quotes"),
        ("judges: [{model: openai/x}]\nlabels: absent.csv", "absent.csv"),
    ],
)
def test_a_mistake_in_the_study_names_the_fix(text, words, load):
    with pytest.raises(InputError, match=words):
        load(text)


def test_the_json_schema_takes_a_sound_study_and_refuses_a_mistyped_one():
    jsonschema = pytest.importorskip("jsonschema")
    schema = json.loads(json.dumps(study_schema()))
    sound = """{samples: s.csv, slices: [language], policy: {min_kappa: null}, judges: [gpt.yaml,
        {recorded: old.csv}, {model: openai/x, scale: [binary, 1-5], probes: [padding]}]}"""
    jsonschema.validate(yaml.safe_load(sound), schema)
    for right, wrong in (("probes", "probs"), ("[binary, 1-5]", "5"), ("min_kappa", "kappa")):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(yaml.safe_load(sound.replace(right, wrong)), schema)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("min_kappa：0.5", "Line 2 has a full-width colon"),
        ("min_kappa:\xa00.5", "Line 2 has a no-break space"),
        ("min_kappa:\u30000.5", "Line 2 has a full-width space"),
        ("\tmin_kappa: 0.5", "Line 2 has a tab"),
    ],
)
def test_a_character_that_only_looks_like_yaml_is_named(line, cause, tmp_path):
    (tmp_path / "policy.yaml").write_text(f"looks: 1\n{line}\nvalid_days: 9\n", encoding="utf-8")
    with pytest.raises(InputError, match=cause):
        read_yaml(tmp_path / "policy.yaml")


def test_the_policy_loads_no_parser_and_no_table_library():
    code = "import sys, calibrate.core.policy; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "calibrate.core.policy" in loaded.split()
    assert not {"yaml", "charset_normalizer", "numpy", "pandas"} & set(loaded.split())
