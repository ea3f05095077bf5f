"""Run a study: ask its judges about its labelled samples, and decide on each."""

import logging
from collections.abc import Callable
from functools import partial
from os import PathLike

from calibrate._certify.overview import Overview, folder_for, overview_kept_true, saved_overview
from calibrate._certify.result import Result, saved_result
from calibrate._run.asking import ask_together, resumable
from calibrate._run.deciding import Asked, decide, with_queue_drawn
from calibrate._run.outage import Outage
from calibrate._run.run_plan import RunPlan, check_out, plan_run
from calibrate.core.errors import StoppedError
from calibrate.core.messages import joined, localize, msg, parse_language
from calibrate.core.records import Verdicts
from calibrate.runner.run_state import ProgressCallback, RunOptions
from calibrate.study.every_criterion import load_studies

_log = logging.getLogger("calibrate")

_NO_CALL = msg(
    "No call was made: every reply was already stored, so this run cannot show drift. To ask "
    "afresh, give a new `--round NAME`."
)


def run(
    study: str | PathLike[str],
    *,
    out: str | PathLike[str] | None = None,
    round: str | None = None,
    split: str | None = None,
    budget: float | None = None,
    early_stop: bool = False,
    batch: bool = False,
    wait: bool = True,
    language: str = "en",
    text: bool = True,
    progress: ProgressCallback | None = None,
    notify: Callable[[str], None] = _log.warning,
) -> Result | Overview:
    """Score a study's labelled samples with each of its judges, and hold them against its policy.

    Replies are kept in `replies.sqlite` beside the study, so a second run makes no call. What
    was tried is kept there too, in `calibrate-ledger.jsonl`, which is to be committed.

    With `sampling` in the study, the judges see its whole pool, and the first run draws the queue.
    The result is that of the last completed look, and says how many labels the next one needs.

    Args:
        study: The path of the study file.
        out: The folder for the result and its report. Unset, no result is saved.
        round: A name for a fresh start that asks again. Earlier replies are kept.
        split: `"dev"` judges only the dev items, and certifies nothing.
        budget: The most that this run may spend, in the currency of the judges' prices.
        early_stop: Stop asking a judge that cannot plausibly pass.
        batch: Use the providers' batch services, which are cheaper and can take a day.
        wait: Wait for batches to end. If false, `StoppedError` is raised while one is running.
        language: The language of the saved report, `en` or `zh`.
        text: If false, the saved report leaves out the samples' text.
        progress: Called, from another thread, with an object that has `judge`, `done` and `total`.
        notify: Called with each warning that is known before the first call, and if none is made.

    Returns:
        The decision on each judge, with its metrics and certificate. For a study with `criteria`,
        an `Overview`, which holds such a result for each, saved in a folder of its name.

    Raises:
        InputError: The study, a file that it names, or an argument cannot be used. No call is made.
        StoppedError: The run could not finish. The same call resumes it.

    Examples:
        >>> result = calibrate.run("judges/starter.yaml")
        >>> result.certified
        []
    """
    spoken = parse_language(language)
    options = RunOptions(round=round, budget=budget, batch=batch, wait=wait, progress=progress)
    options.check()
    plans = [plan_run(each, split, options, early_stop=early_stop) for each in load_studies(study)]
    names = [plan.study.criterion for plan in plans]
    for folder in (out, *(folder_for(out, name) for name in names)):
        check_out(folder)
    # Where `labels next` has asked the judges already, no call is what one expects.
    asked_before = round is None and (split is not None or plans[0].study.sampling is not None)
    no_call = "" if asked_before else localize(spoken, _NO_CALL)
    found = ask_together(plans, options, notify, early_stop=early_stop, if_no_call=no_call)
    every = with_queue_drawn([Asked(p, *each, round) for p, each in zip(plans, found, strict=True)])
    results, stops = {}, []
    with overview_kept_true(out, language, text), resumable():
        for name, asked in zip(names, every, strict=True):
            save = partial(saved_result, out=folder_for(out, name), language=language, text=text)
            if name is None:
                return decide(asked, every, save)
            try:
                results[name] = decide(asked, every, save)
            except StoppedError as error:  # The other criteria can still be decided.
                stops.append(joined(name, msg(": "), error.args[0]))
        if stops:
            raise StoppedError(joined(*stops, by="\n"))
    return saved_overview(results, out, language, text)


def ask_judges(
    plan: RunPlan, options: RunOptions, notify: Callable[[str], None]
) -> tuple[Verdicts, Outage]:
    """Every judge's verdicts on the plan's rows, and the calls that got no reply."""
    return ask_together([plan], options, notify)[0]
