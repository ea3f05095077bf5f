"""The Chinese catalogue is written in one style, and names each thing by one word."""

import re

import pandas as pd
import pytest

from calibrate.core.chinese_spacing import FULL_WIDTH, HAN
from calibrate.core.messages import CODE, is_free_of_data, localize, msg, sentences
from calibrate.data.schema.dataset import read_dataset
from calibrate.data.schema.judge_columns import verdicts_from_columns
from calibrate.data.schema.verdicts import read_verdicts
from scripts.update_messages import read_catalogue
from tests.package.test_messages import fields, forms

# The catalogue's word, and those that must not stand in for it where the English has this one.
TERMS = {
    "judge": ("评判器", "裁判|评委|评审器|评估器|判官"),
    "policy": ("策略", "政策"),
    "rater": ("标注员", "标注者|标注人|评分员|评分者|评审员"),
    "label": ("标注", "标签"),
    "verdict": ("判定", "裁决|评判结果|判决|判定结果"),
    "rubric": ("评分标准", "评分细则|评分规则|量规|评判标准|准则"),
    "criteri": ("评估维度", "准则|评判标准|评估标准|评价维度|评判维度"),
    "scale": ("量表", "量程|刻度|尺度|标度"),
    "score": ("得分", "分数|分值"),
    "ledger": ("台账", "账本|账簿"),
    "gate": ("门槛", "关卡|门禁|门控"),
    "slice": ("分组", "切片"),
    "passage": ("段落", "片段|文段"),
    "prompt": ("提示词", "提示语"),
    "scorecard": ("记分卡", "计分卡|评分卡|成绩单"),
    "folder": ("文件夹", "目录"),
    "pass mark": ("及格线", "通过线|合格线"),
    "token": ("token", "词元|令牌数"),
}


@pytest.fixture(scope="module")
def pairs():
    return [(each.id, forms(each.string)[0]) for each in read_catalogue("zh") if each.id]


def matching(pairs, pattern):
    """Code and fields are left out, since what they hold is not the translator's choice."""
    return [zh for _, zh in pairs if re.search(pattern, re.sub(r"{.*?}", "§", CODE.sub("§", zh)))]


def test_a_translation_has_every_field_of_the_english(pairs):
    assert [zh for en, zh in pairs if fields(en) - {"n"} - fields(zh)] == []


def test_a_space_parts_chinese_from_latin_letters_digits_and_code(pairs):
    assert matching(pairs, f"{HAN}[A-Za-z0-9]|[A-Za-z0-9%]{HAN}") == []
    assert [zh for _, zh in pairs if re.search(f"{HAN}§|§{HAN}", CODE.sub("§", zh))] == []


def test_punctuation_is_full_width_and_has_no_space_beside_it(pairs):
    assert matching(pairs, rf"\S {FULL_WIDTH}|{FULL_WIDTH} \S") == []
    assert matching(pairs, rf"{HAN}[,;:?!()]|{HAN}\.(\s|$)|[,;?!()]{HAN}|{HAN} {HAN}") == []


def test_each_thing_has_one_name(pairs):
    strays = [
        (ours, zh)
        for en, zh in pairs
        for term, (ours, others) in TERMS.items()
        if term in forms(en)[0].lower() and re.search(others, zh)
    ]
    assert strays == []


@pytest.mark.parametrize(
    ("message", "chinese"),
    [
        (msg("Read from {names}:", names="Ragas"), "已从 Ragas 读取："),
        (msg("Read from {names}:", names="日志"), "已从日志读取："),
        (msg("Read from {names}:", names="“a”"), "已从“a”读取："),
        (msg("It could be any of {names}.", names="a"), "a 都有可能。"),
        (msg("'{column}' is blank", column=" a "), "“ a ”为空"),
        (sentences(msg("Save as CSV."), msg("Save as CSV.")), "请另存为 CSV。请另存为 CSV。"),
        (msg("`a {one} {two}`", one="甲", two="乙"), "`a 甲 乙`"),
    ],
)
def test_the_space_beside_a_field_suits_what_the_field_holds(message, chinese):
    assert localize("zh", message) == chinese


SAMPLES = "id,question,answer,contexts,label,j\n1,q,a,c,pass,pass\n2,r,b,d,fail,pass\n"
STUDY = "samples: s.csv\njudges:\n  - model: builtin/longer\n"


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("s.csv", SAMPLES + "1,s,c,e,fail,fail\n", "s.csv 第 4 行：id“1”也出现在第 2 行。"),
        ("s.csv", SAMPLES + "3,s,c,e,还行,fail\n", "s.csv 第 4 行：“还行”不是有效的标注值。"),
        ("s.jsonl", '{"id": 1}\n{"id": }\n', "第 2 行：不是有效的 JSON：此处应有一个值（第 8 列）"),
        ("s.yaml", STUDY + "polcy: {}", "无法识别的键“polcy”。是不是想写“policy”？"),
        ("s.yaml", STUDY + "policy: {min_kappa: 7}", "policy：min_kappa：应小于或等于 1"),
        ("s.yaml", STUDY + "columns: {lable: j}", "columns：“lable”不是标准列名"),
        ("s.yaml", STUDY + "\tslices: j", "第 4 行含有制表符"),
        ("s.yaml", STUDY + "  - gone.yaml", "gone.yaml：无法读取：文件或文件夹不存在。"),
    ],
)
def test_an_ordinary_mistake_is_explained_in_chinese(name, content, said, tmp_path, cli):
    (tmp_path / "s.csv").write_text(SAMPLES, encoding="utf-8")
    (tmp_path / name).write_text(content, encoding="utf-8")
    command = ["run"] if name.endswith(".yaml") else ["certify", "--judge", "j"]
    error = cli(*command, tmp_path / name, "--language", "zh").err
    assert said in error
    assert not re.search("`|[A-Za-z]+ [a-z]+ [a-z]+", error)


def test_a_warning_about_a_file_is_translated_and_never_trusted_to_quote_no_data():
    scores = pd.DataFrame({"id": ["1", "2", "3", "4"], "label": "pass", "j": [0.1, 0.9, 0.2, 0.7]})
    words = pd.DataFrame({"id": scores["id"], "verdict": ["pass", "fail", "pass", "a secret"]})
    dataset = read_dataset(scores)
    [by_column] = verdicts_from_columns(dataset, ["j"]).warnings
    [by_table] = read_verdicts(words, dataset).warnings
    assert "按得分读取" in localize("zh", by_column)
    assert "算作无法解析：“a secret”。" in localize("zh", by_table)
    assert not any(map(is_free_of_data, (by_column, by_table)))
