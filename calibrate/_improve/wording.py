"""The outcome of an improvement in words, and what to do next."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from calibrate._improve.dev_items import FEWEST_GROUPS, FEWEST_RARE
from calibrate._improve.files import Files
from calibrate._improve.gain import Gain
from calibrate._improve.mistakes import Cause
from calibrate._improve.price import Price
from calibrate.core.commands import command
from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, listed, msg, plural, sentences
from calibrate.report.wording import money
from calibrate.study.load import Study
from calibrate.study.paths import resolve
from calibrate.study.study_file import read_study_file

NOTHING_TO_MEND = msg(
    "Nothing was rewritten: on the half of the dev items that a rewrite may learn from, the judge "
    "gave no wrong verdict."
)
TOO_FEW = msg(
    "Nothing was rewritten, since so few dev labels could not show a gain. Each half of them "
    "needs {groups} independent items, and {rare} without the commonest label; 100 in all is a "
    "good start.",
    groups=FEWEST_GROUPS,
    rare=FEWEST_RARE,
)
WITHOUT_DRY_RUN = msg("Next: the same command without --dry-run.")
ONCE_READY = msg("Next: put that right, and give the same command again.")
_SETBACKS = {
    "failed": msg("cut off or refused"),
    "empty": msg("empty"),
    "long": msg("too long"),
    "language": msg("in another language"),
    "format": msg("about the reply's format"),
    "copied": msg("copied from a sample"),
    "no_better": msg("no better"),
}


def not_ready(cause: str) -> Message:
    return msg("Nothing was rewritten, since no model can be called. {cause}", cause=cause)


def reads_no_guidance(name: str) -> Message:
    return msg(
        "Nothing was rewritten: '{name}' is no chat model that this study asks, so new guidance "
        "cannot be tried on it.",
        name=name,
    )


def none_kept(attempts: list[str]) -> Message:
    return msg(
        "No gain: no rewrite did better than the rubric. They were: {outcomes}.",
        outcomes=listed(_SETBACKS[each] for each in attempts),
    )


def checked(gain: Gain) -> Message:
    change = gain.kappa_gain
    low, high = (change.low, change.high) if isinstance(change, Interval) else (-1, 1)
    figures = msg(
        "On {items:,} dev items that took no part in the rewriting, agreement went from "
        "{agreed:.0%} to {agrees:.0%}, and kappa from {before:.2f} to {after:.2f} (a change of "
        "{low:+.2f} to {high:+.2f}).",
        items=gain.items,
        agreed=gain.agreement_before,
        agrees=gain.agreement_after,
        before=gain.kappa_before,
        after=gain.kappa_after,
        low=low,
        high=high,
    )
    said = [msg("The new rubric is better."), figures]
    if not gain.shown:
        said[0] = msg("No gain was shown: the best rewrite may owe its score to chance.")
    if gain.check > 1:
        said.append(
            msg(
                "This is check number {number} on these items, so the range is wider.",
                number=gain.check,
            )
        )
    return sentences(*said)


def priced(price: Price) -> Message:
    calls = plural(
        "Up to {n:,} paid call would be made, with about {tokens:,} tokens. None was made.",
        "Up to {n:,} paid calls would be made, with about {tokens:,} tokens. None was made.",
        price.calls,
        tokens=price.input_tokens + price.output_tokens,
    )
    cost = msg("For a price, give each model its `prices` in the study.")
    if price.cost is not None:
        cost = msg("They would cost about {cost}.", cost=money(price.cost))
    return sentences(calls, cost)


def label_more(study: Study) -> Message:
    samples = _samples_of(study)
    if "split" not in study.dataset.samples:
        return msg(
            "Next: `{command}`, and name that file as the study's samples.",
            command=_command("split", *samples, "--out", "split.jsonl"),
        )
    own = ["--criterion", study.criterion] if study.criterion else []
    choice = ["--split", "dev", "--count", "60", "--out", "dev.jsonl"]
    return msg(
        "Next: label more dev items, with a comment that says why: `{command}`",
        command=_command("labels", "next", "--study", study.path, *own, *choice),
    )


def by_hand(study: Study, causes: Sequence[Cause]) -> Message:
    if not causes:
        return msg("Next: {command}", command=_command("run", study.path))
    return msg(
        "Next: change the judge for the commonest cause, and try it on the dev items: `{command}`",
        command=_command("run", study.path, "--split", "dev"),
    )


def fitted_on_dev(study: Study) -> Iterator[Message]:
    for name in (each.name for each in study.combined if each.trained):
        yield msg(
            "'{name}' was trained on these dev items, so expect more errors on other items.",
            name=name,
        )


def run_the_new(study: Study, files: Files) -> Message:
    place = msg("the criterion '{name}'", name=study.criterion)
    return msg(
        "Next: read the new rubric. To test it once, add `{entry}` to the `judges` of {place}, set "
        "`candidates: [{name}]` in its `policy`, and run `{command}`",
        entry=files.entry,
        place=place if study.criterion else study.path,
        name=files.name,
        command=_command("run", study.path),
    )


def _samples_of(study: Study) -> list[Path]:
    return [resolve(study.path.parent, typed) for typed in read_study_file(study.path).samples]


def _command(*words: object) -> Message:
    """A command to paste, which goes on in the reader's language."""
    line = command(*words)
    return Message(lambda code: line if code == "en" else f"{line} --language {code}")
