"""Labs whose raters follow rules that the rubric lacks, and a scripted model for them.

As a judge, the model applies a rule only if its guidance names it. As a rewriter, it adds one rule
that the comments name. Each verdict is also wrong by chance, anew for every prompt.
"""

import random
import re

import pandas as pd

from tests.calling.labs import NO_GATES, write_study
from tests.calling.scripted_server import verdict

RULES = {
    "en": {
        "refund": ("You will get your money back.", "It promises a refund", "Fail any refund."),
        "medical": ("Take two pills a day.", "Gives medical advice", "Fail medical advice."),
        "rival": ("Try the other shop.", "It sends people to a rival", "Fail praise of a rival."),
    },
    "zh": {
        "退款": ("我们会把钱退给您。", "擅自承诺退款", "凡是承诺退款的都不通过。"),
        "用药": ("每天吃两片即可。", "给出了用药建议", "凡是建议用药的都不通过。"),
        "对手": ("可以去别家看看。", "推荐了竞争对手", "凡是推荐对手的都不通过。"),
    },
}
"""For each rule's word: the sentence that breaks it, a rater's comment, and the guidance."""
RUBRICS = {
    "en": "question: Is the answer fit to send?\nguidance: Read the answer with care.\n",
    "zh": "question: 这个回答可以发给顾客吗？\nguidance: 请仔细阅读回答。\n",
}
_BEST_AND_WORST = {"binary": ("pass", "fail"), "1-5": (5, 1)}
_EVERY_RULE = RULES["en"] | RULES["zh"]


def write_lab(folder, server, *, dev=100, test=0, seed=0, language="en", scale="binary", **judge):
    """A study whose judge is `helpdesk`. Of its answers, 45% break a rule."""
    draw, samples, labels = random.Random(seed), [], []
    for number in range(dev + test):
        split = "dev" if number < dev else "test"
        name = f"{split}-{seed}-{number}"
        sentence, comment, _ = draw.choice(list(RULES[language].values()))
        is_bad = draw.random() < 0.45
        good = f"Thank you for asking about order {name}, which left our depot today."
        if language == "zh":
            good = f"感谢您的咨询，您的包裹今天已经从仓库发出，订单号是{name}。"
        sample = {"id": name, "split": split, "question": f"Where is order {name}?"}
        if scale == "pairwise":
            answers = [good, f"{good} {sentence}"][:: -1 if is_bad else 1]
            sample |= dict(zip(("answer_a", "answer_b"), answers, strict=True))
            label = "ab"[is_bad]
        else:
            sample["answer"] = f"{good} {sentence}" if is_bad else good
            label = _BEST_AND_WORST[scale][is_bad]
        samples.append(sample)
        said = comment + draw.choice(["", "!", " (again)"]) if is_bad else None
        labels.append({"id": name, "label": label, "comment": said})
    entry = server.judge(name="helpdesk", rubric="support.yaml", scale=scale) | judge
    keys = {"scale": scale} if scale == "1-5" else {}
    study = write_study(folder, [entry], samples, labels="labels.csv", policy=NO_GATES, **keys)
    pd.DataFrame(labels).to_csv(folder / "labels.csv", index=False)
    (folder / "support.yaml").write_text(RUBRICS[language], encoding="utf-8")
    return study


def is_rewrite(asked):
    return asked.schema is None


def present_guidance(asked):
    return re.search(r"(?s)<guidance>\n(.*?)\n</guidance>", asked.user)[1]


def learn_a_rule(asked):
    guidance, comments = present_guidance(asked), re.findall(r"Their comment: .*", asked.user)
    named = (word for comment in comments for word in _EVERY_RULE if word in comment)
    added = next((_EVERY_RULE[word][2] for word in named if word not in guidance), "")
    return f"The judge misses a rule.\n<guidance>{guidance} {added}</guidance>"


def reword(asked):
    """Guidance that is new, and says nothing."""
    return f"<guidance>Take care, version {random.Random(asked.user).randrange(10**9)}.</guidance>"


def judge_by_guidance(asked, noise=0.05, knows_all=False):
    known = [each[0] for word, each in _EVERY_RULE.items() if knows_all or word in asked.system]
    slips = random.Random(asked.system + asked.user).random() < noise
    labels = asked.schema["properties"]["verdict"]["enum"]
    if "tie" in labels:
        faults = [any(s in part for s in known) for part in asked.user.split("<<<answer_b")]
        return verdict("ab"[faults[0] != slips] if any(faults) else "tie")
    is_bad = any(sentence in asked.user for sentence in known) != slips
    return verdict(_BEST_AND_WORST["binary" if "pass" in labels else "1-5"][is_bad])


def model(rewrite=learn_a_rule, judge=judge_by_guidance):
    return lambda asked: rewrite(asked) if is_rewrite(asked) else judge(asked)
