"""Steps that change a judge, or what it is asked."""

from collections.abc import Iterator

from calibrate.core.commands import command
from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, listed, msg, sentences
from calibrate.ensembles.dev_items import FEWEST_ITEMS
from calibrate.metrics.registry import metric_named, title
from calibrate.report.advice import places
from calibrate.report.advice.cut_offs import cut_off_step, is_enough
from calibrate.report.advice.places import in_yaml
from calibrate.report.standings import Standing, standings
from calibrate.report.subject import Subject
from calibrate.report.wording import status_word
from calibrate.results.gates import GateResult

_REVERSED = msg(
    "It mostly says the opposite of the labels, so one of the two may be read the wrong way "
    "round. If yes means a bad answer, say so with `--label-word yes=fail --label-word no=pass`."
)
_REVERSED_IN_A_STUDY = msg(
    "It mostly says the opposite of the labels, so one of the two may be read the wrong way "
    "round. If yes means a bad answer, add the line `{line}` to the study.",
    line='label_words: {"yes": fail, "no": pass}',
)
_REVERSED_SCORES = msg(
    "Its scores mostly say the opposite of the labels, so one of the two may be read the wrong "
    "way round."
)
_LOWER_IS_BETTER = msg(
    "If a low number means a good answer, say so with `--lower-is-better` (`lower_is_better` in "
    "a study or in Python)."
)
_FRESH_ITEMS = msg(
    "Certify the changed judge on items that you have not read; `calibrate split` sets some aside."
)
_MAX_MEMBERS = 5
_DEV_LABELS = 60


def repairs(subject: Subject, judge: Standing) -> list[str]:
    """A change for each kind of gate that the judge misses; none if it misses no gate."""
    result = judge.result
    if is_reversed(judge):
        words = _REVERSED_IN_A_STUDY if subject.from_study else _REVERSED
        return [_REVERSED_SCORES if result.suggested_cut_off else words, _LOWER_IS_BETTER]
    missed = [
        gate
        for gate in judge.gates.values()
        if gate.status == "failed" or (gate.status == "inconclusive" and gate.estimate_misses)
    ]
    if not missed and result.decision != "rejected" and not result.stopped:
        return []
    remedies = dict.fromkeys(filter(None, (metric_named(gate.metric).remedy for gate in missed)))
    if places.is_asked(subject, judge.name) and not _reads_a_rubric(subject, judge):
        remedies = {}
    change = sentences(*remedies, improve(subject, judge))
    flips = any(gate.metric == "position_bias" for gate in missed)
    both_orders = _both_orders(subject, judge) if flips else None
    cut_off = cut_off_step(subject, judge)
    if cut_off and is_enough(result):  # It may mend the floors, but no bias.
        return list(filter(None, [cut_off, change if remedies else None, both_orders]))
    return list(filter(None, [change, both_orders, cut_off]))


def _reads_a_rubric(subject: Subject, judge: Standing) -> bool:
    return "prompt_format" in subject.profiles[judge.name].configuration


def is_reversed(judge: Standing) -> bool:
    # Where one label is rare, even a judge that is always wrong has a kappa near zero.
    found = [judge.result.metrics.get(name) for name in ("recall_pass", "recall_fail")]
    recalls = [recall.estimate for recall in found if isinstance(recall, Interval)]
    return judge.estimate("kappa") < -0.5 or (
        len(recalls) == 2 and sum(recalls) < 0.5 and not any(judge.result.failures.values())
    )


def improve(subject: Subject, judge: Standing) -> Message:
    """The way to a better judge that leaves the test items unread."""
    study, path = subject.study, places.study_file(subject)
    if judge.result.combined:
        return msg(
            "Improve its members ({names}), or put a stronger judge among them in {study}.",
            names=listed(judge.result.combined.members),
            study=path,
        )
    if not places.is_asked(subject, judge.name):
        change = msg(
            "Read where it disagrees with the labels, and change its prompt or model in the tool "
            "that recorded its verdicts."
        )
        again = msg("Record new verdicts of the judge, and {rerun}.", rerun=places.rerun(subject))
        return sentences(change, again if study.dev_items or study.dev_only else _FRESH_ITEMS)
    asks = ["--criterion", study.criterion] if study.criterion else []
    run = command("improve", path, "--judge", judge.name, *asks)
    if _reads_a_rubric(subject, judge):
        change = msg(
            "`{command}` groups its errors on dev items by cause, and has a model revise its "
            "rubric.",
            command=run,
        )
    else:
        change = msg(
            "Write a stronger `model` {where}. `{command}` groups its errors on dev items by "
            "cause.",
            where=places.in_judge(subject, judge.name),
            command=run,
        )
    return sentences(change, _dev_labels(subject))


def train(subject: Subject) -> Iterator[Message]:
    """Where several judges fall short, and there are dev labels to weigh them by."""
    study = subject.study
    kinds = [each.combined.kind for each in study.judges.values() if each.combined]
    members = [
        each.name for each in standings(study) if not (each.result.combined or each.result.stopped)
    ]
    dev = study.items if study.dev_only else study.dev_items
    if "trained" in kinds or "trained" in study.judges or len(members) < 2 or dev < FEWEST_ITEMS:
        return
    where = places.under_judges(subject)
    if not subject.from_study:
        where = msg("in a study that lists these verdicts as `recorded`")
    yield sentences(
        msg(
            "Or weigh several judges by the {dev:,} dev labels, which takes no new call: write "
            "`{line}` {where}.",
            dev=dev,
            line=f"- {{name: trained, trained: {in_yaml(members[:_MAX_MEMBERS])}}}",
            where=where,
        ),
        msg("Name it in `candidates` too.") if study.policy.candidates else "",
    )


def probe_route(subject: Subject, judge: Standing) -> Message | None:
    """How a probe can hold the gate that binds, and at what price."""
    gate = judge.result.gates.get(judge.result.binding_gate or "")
    if gate is None or metric_named(gate.decided_by).of_probe:
        return None
    if not (probe := metric_named(gate.metric).probe):
        return None
    gates = ", ".join([*subject.study.policy.decide_by_probe, gate.metric])
    return sentences(
        msg(
            "Or let a probe hold {name}: write `{line}` {where}.",
            name=title(gate.metric),
            line=f"decide_by_probe: [{gates}]",
            where=places.under_policy(subject),
        ),
        "" if f"{probe}_bias" in judge.result.metrics else _add(subject, judge, "probes", probe),
        msg(
            "The price is {calls} for each item and order, and a certificate that does not cover "
            "the {name} seen on real answers. You have now seen these results, so the full "
            "guarantee needs fresh items.",
            name=title(gate.metric),
            calls=msg("two more calls") if probe == "attribution" else msg("one more call"),
        ),
    )


def lacking(subject: Subject, judge: Standing) -> Iterator[Message]:
    """What is lacking in the data, as opposed to the judge."""
    result = judge.result
    if result.decision != "rejected":
        unmeasured = (gate for gate in judge.gates.values() if gate.status == "unmeasured")
        yield from dict.fromkeys(filter(None, (_to_measure(subject, judge, g) for g in unmeasured)))
    failed_calls = sum(result.failures.values())
    if 50 * failed_calls > result.items:
        yield msg(
            "Find out why {failed_calls:,} of its calls gave no verdict: each counts against it. "
            "The column `failure` in {file} marks them.",
            failed_calls=failed_calls,
            file=f"{places.result_folder(subject)}/verdicts.csv",
        )


def _to_measure(subject: Subject, judge: Standing, gate: GateResult) -> Message | None:
    metric = metric_named(gate.decided_by)
    if metric.gap_in:  # It needs second raters, who have a step of their own.
        return None
    if metric.of_probe:
        return _add(subject, judge, "probes", metric.name.removesuffix("_bias"))
    if metric.name.startswith("caught_"):
        return _add(subject, judge, "planted", metric.name.removeprefix("caught_"))
    if metric.name == "position_bias" and places.is_asked(subject, judge.name):
        where = places.in_judge(subject, judge.name)
        return msg("Write `{line}` {where}.", line="swap: true", where=where)
    cause = getattr(judge.result.metrics.get(metric.name), "reason", status_word(gate.status))
    return msg("Add what is needed to measure {name}: {cause}.", name=metric.title, cause=cause)


def _add(subject: Subject, judge: Standing, key: str, value: str) -> Message:
    """How a judge comes to be shown a probe, or a planted fault."""
    line = f"{key}: [{value}]"
    if judge.result.combined:
        return msg(
            "Give each of its members ({names}) the setting `{line}` in {study}.",
            names=listed(judge.result.combined.members),
            line=line,
            study=places.study_file(subject),
        )
    if places.is_asked(subject, judge.name):
        return msg("Write `{line}` {where}.", line=line, where=places.in_judge(subject, judge.name))
    return msg(
        "Its verdicts must then hold rows whose `probe` is `{probe}`. A study that calls the judge "
        "with `{line}` makes them.",
        probe=value if key == "probes" else f"planted:{value}",
        line=line,
    )


def _both_orders(subject: Subject, judge: Standing) -> Message | None:
    if subject.study.task != "pairwise" or not subject.from_study or judge.result.combined:
        return None
    name = in_yaml(f"{judge.name}-both")
    return msg(
        "Or count only what it says in both orders: write `{line}` {where}.",
        line=f"- {{name: {name}, both_orders: {in_yaml(judge.name)}}}",
        where=places.under_judges(subject),
    )


def before_improving(subject: Subject) -> list[str]:
    """The command that leads to the dev labels which `improve` needs; empty if there are some."""
    if subject.study.dev_items or subject.study.dev_only:
        return []
    if subject.has_split:
        choice = ["--split", "dev", "--count", str(_DEV_LABELS), "--out", "dev.jsonl"]
        return ["labels", "next", places.result_folder(subject), *choice]
    return ["split", *(subject.origin.samples or ["SAMPLES"]), "--out", "split.jsonl"]


def _dev_labels(subject: Subject) -> str:
    if not (words := before_improving(subject)):
        return ""
    if subject.has_split:
        return msg(
            "It needs labelled dev items first: `{command}` draws some.", command=command(*words)
        )
    return msg(
        "It needs dev items first: run `{command}`, and name that file as the study's `samples`. "
        "Certify the changed judge on items whose errors you have not read.",
        command=command(*words),
    )
