"""Read a judge's errors on dev items, have a model revise its rubric, and check the gain."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from calibrate._improve import wording
from calibrate._improve.asking import CHECK_ROUND, Asker, rewriter_for, why_not_ready
from calibrate._improve.dev_items import DevItems
from calibrate._improve.files import check_out, write_files
from calibrate._improve.gain import Gain, measure_gain
from calibrate._improve.guidance import guidance_diff
from calibrate._improve.mistakes import Cause, find_causes
from calibrate._improve.price import Price, judging_calls, rewriting_calls
from calibrate._improve.result import Improvement
from calibrate._improve.search import search
from calibrate._run.api import ask_judges
from calibrate._run.run_plan import only_judges, plan_asking
from calibrate.core.errors import InputError
from calibrate.core.messages import msg, sentences
from calibrate.core.secrets import as_typed
from calibrate.ledger.entries import key_of
from calibrate.ledger.file import ledger_in
from calibrate.ledger.recording import seen_from
from calibrate.ledger.rewrites import record_check
from calibrate.ledger.tries import Attempt
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.runner.store import STORE_NAME, Store
from calibrate.study.load import Study, load_study


def improve(
    study: str | PathLike[str],
    judge: str,
    *,
    criterion: str | None = None,
    out: str | PathLike[str] | None = None,
    rewriter: str | None = None,
    budget: float | None = None,
    dry_run: bool = False,
    progress: ProgressCallback | None = None,
) -> Improvement:
    """Group a judge's errors on the dev items by cause, and have a model revise its guidance.

    Half of the dev items serve for rewriting, and the other half for one check of the best
    rewrite. Only if that shows a gain are the rubric, its diff and a judge file written. No test
    item is sent anywhere. Where no model can be called, the errors are still listed.

    Args:
        study: The path of the study file.
        judge: The name of one of its judges.
        criterion: Which of the study's `criteria`, if it has several.
        out: A new YAML file for the rubric. Unset, `NAME-improved.yaml` beside the study.
        rewriter: A judge of the study, or a chat model, to do the rewriting. Unset, the judge's
            own model does it.
        budget: The most to spend on judging and rewriting, in the currency of the prices.
        dry_run: Only give the `price`. Nothing is called, and no key is needed.
        progress: Called, from another thread, with an object that has `judge`, `done` and `total`.

    Returns:
        `improved`, a `summary` and the `next_step`; the `causes`, each with its `errors`; and,
        after a rewrite, its `diff`, its `gain` on the held-out items and the `files` written.

    Raises:
        InputError: The study or an argument cannot be used, or no dev item has a label.
        StoppedError: The budget ran out, or a server failed. The same call resumes it.

    Examples:
        >>> _ = calibrate.split("human_labels/starter/samples.jsonl", out="judges/split.jsonl")
        >>> with open("judges/dev.yaml", "w") as file:
        ...     print("samples: split.jsonl", file=file)
        ...     print("labels: ../human_labels/starter/labels.csv", file=file)
        ...     print("judges: [{name: yes-man, model: builtin/always-pass}]", file=file)
        >>> found = calibrate.improve("judges/dev.yaml", "yes-man")
        >>> found.improved, found.causes[0].kind
        (False, 'lenient')
    """
    options = RunOptions(budget=budget, progress=progress)
    options.check()
    target = None if out is None else Path(out).expanduser()
    if target:
        check_out(target)
    whole = load_study(study, criterion=criterion, only=judge)
    dev = _dev_items(whole)
    narrowed = only_judges(whole, [judge])
    # Probes and planted faults say nothing about agreement, and would be paid for.
    unedited = {"probes": (), "planted": ()}
    asked = tuple(each.model_copy(update=unedited) for each in narrowed.judges)
    narrowed = replace(narrowed, dataset=dev.dataset, judges=asked, sampling=None)
    own = next((each for each in asked if each.name == judge and each.kind.chat_client), None)
    warnings = (*dev.dataset.warnings, *wording.fitted_on_dev(narrowed))
    found = partial(Improvement, judge, len(dev.rows), warnings=warnings)
    store_path = whole.path.parent / STORE_NAME
    is_unused = (dry_run or not asked) and not store_path.exists()
    with Store(None if is_unused else store_path) as store, TemporaryDirectory() as scratch:
        asker = None
        if own:
            writing = rewriter_for(whole, own, rewriter)
            asker = Asker(own, writing, dev, store, options, Path(scratch))
            _check_rewriter(asker)
        if dry_run:
            calls = [call for each in asked for call in judging_calls(each, dev.rows, store)]
            price = Price.of(calls + (rewriting_calls(asker) if asker and dev.are_enough else []))
            return found(wording.priced(price), wording.WITHOUT_DRY_RUN, price=price)
        if asker is None:
            causes = _causes_of_any_judge(narrowed, judge, dev, options)
            return found(wording.reads_no_guidance(judge), wording.by_hand(whole, causes), causes)
        return _rewrite(whole, asker, target, found)


def _dev_items(study: Study) -> DevItems:
    if dev := DevItems.of(study.dataset):
        return dev
    problem = msg(
        "{path}: a rubric is improved on labelled dev items that share no group or text with a "
        "test item, and there are none.",
        path=study.path,
    )
    raise InputError(sentences(problem, wording.label_more(study)))


def _check_rewriter(asker: Asker) -> None:
    """Before the judge is paid."""
    asker.writer()
    if asker.options.budget is not None and not asker.rewriter.prices:
        raise InputError(
            msg(
                "A budget needs prices, and '{name}' has none. Give them in its entry under the "
                "study's `judges`.",
                name=asker.rewriter.name,
            )
        )


def _causes_of_any_judge(
    study: Study, name: str, dev: DevItems, options: RunOptions
) -> list[Cause]:
    plan = plan_asking(study, [row["id"] for row in dev.rows])
    verdicts, outage = ask_judges(plan, options, notify=lambda _: None)
    if outage.errors:
        raise outage.stop(msg("The list of errors would be incomplete."))
    judged = dev.judged(verdicts, name, np.ones(len(dev.rows), dtype=bool))
    return find_causes(dev, judged, verdicts.table)


def _rewrite(
    study: Study, asker: Asker, out: Path | None, found: Callable[..., Improvement]
) -> Improvement:
    dev, rubric = asker.dev, asker.rubric
    part = np.ones(len(dev.rows), dtype=bool)
    if why_not_ready([asker.judge]):  # Stored replies may still show its errors on some items.
        stored = np.array([not judging_calls(asker.judge, [row], asker.store) for row in dev.rows])
        part = stored if stored.any() else part
    causes = asker.trial(rubric.guidance, part).causes
    found = partial(found, causes=causes)
    if not dev.are_enough:
        return replace(found(wording.TOO_FEW, wording.label_more(study)), dev_items=int(part.sum()))
    try:
        best = search(asker)
        gain = best.guidance and _check(study, asker, best.guidance)
    except InputError:
        if cause := why_not_ready([asker.judge, asker.rewriter]):
            listed = found(wording.not_ready(cause), wording.ONCE_READY)
            return replace(listed, dev_items=int(part.sum()))
        raise
    found = partial(found, attempts=best.attempts)
    if not best.attempts:
        return found(wording.NOTHING_TO_MEND, wording.by_hand(study, causes))
    if not (best.guidance and gain):
        return found(wording.none_kept(best.attempts), wording.by_hand(study, causes))
    found = partial(found, wording.checked(gain), diff=guidance_diff(rubric, best.guidance))
    if not gain.shown:
        return found(wording.label_more(study), gain=gain)
    with_probes = next(each for each in study.judges if each.name == asker.judge.name)
    files = write_files(with_probes, rubric, best.guidance, study, out)
    return found(wording.run_the_new(study, files), gain=gain, files=files)


def _check(study: Study, asker: Asker, guidance: str) -> Gain:
    """Both rubrics on the held-out items. The ledger has the check before its outcome is known."""
    dev, ledger = asker.dev, ledger_in(study.path.parent)
    old, new = (
        asker.trial(each, dev.held_out, CHECK_ROUND).judged
        for each in (asker.rubric.guidance, guidance)
    )
    said = [[as_typed(each.judge.configuration), each.shares.tolist()] for each in (old, new)]
    key = key_of([said, old.items.human.tolist()])
    labels_file = seen_from(ledger, study.labels_path)
    attempt = Attempt(dev.dataset, labels_file, study.policy, dev_only=True)
    judges = [old.judge, replace(new.judge, name=f"{new.judge.name} (rewritten)")]
    return measure_gain(old, new, record_check(ledger, attempt, judges, key))
