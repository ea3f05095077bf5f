"""Rewrite the guidance a few times, keeping what does better. It is given no held-out item."""

from collections import Counter
from dataclasses import dataclass
from itertools import accumulate, chain, zip_longest

from calibrate._improve.asking import Asker, Trial
from calibrate._improve.gain import kappa_of
from calibrate._improve.guidance import objection
from calibrate._improve.mistakes import Mistake
from calibrate._improve.rewriting import described, guidance_in, rewrite_prompt
from calibrate.core.errors import StoppedError
from calibrate.core.messages import msg
from calibrate.judges.chat.client import Prompt, estimate_tokens

ATTEMPTS = 5
MOST_ERRORS = 12
_MOST_TOKENS = 12_000


@dataclass(frozen=True)
class Search:
    guidance: str | None
    """The best that was found; None if none did better than the rubric's own."""
    attempts: list[str]
    """What became of each: `kept`, or a key of `rewriting.SETBACKS`."""


def search(asker: Asker) -> Search:
    part, rubric = asker.dev.searched, asker.rubric
    samples = asker.dev.rows_in(part)
    best = asker.trial(rubric.guidance, part)
    attempts: list[str] = []
    times_shown: Counter[str] = Counter()
    while len(attempts) < ATTEMPTS and (errors := errors_to_show(best, times_shown)):
        setbacks = [each for each in attempts if each != "kept"]
        while True:
            prompt, shown = prompt_about(asker, best.guidance, errors, setbacks)
            written = asker.rewrite(prompt)
            if written.failure != "error":
                break
            if shown == 1:
                raise StoppedError(
                    msg(
                        "'{name}' could not be asked for a rewrite: {cause} Name another model "
                        "with --rewriter.",
                        name=asker.rewriter.name,
                        cause=written.text,
                    )
                )
            errors = errors[: shown // 2]  # The prompt is probably too long for this model.
        times_shown.update(each.id for each in errors[:shown])
        guidance = guidance_in(written.text)
        outcome = "failed" if written.failure else objection(guidance, rubric, asker.scale, samples)
        if outcome is None:
            tried, outcome = asker.trial(guidance, part), "no_better"
            # Always saying the same scores zero, give or take the rounding.
            if kappa_of(tried.judged) > max(kappa_of(best.judged), 0) + 1e-9:
                best, outcome = tried, "kept"
        attempts.append(outcome)
    return Search(best.guidance if "kept" in attempts else None, attempts)


def errors_to_show(trial: Trial, times_shown: Counter[str]) -> list[Mistake]:
    """From each cause in turn, and the least shown first. Guidance cannot mend a failed call."""
    causes = (cause.errors for cause in trial.causes if cause.kind != "no_verdict")
    in_turn = filter(None, chain.from_iterable(zip_longest(*causes)))
    return sorted(in_turn, key=lambda each: times_shown[each.id])[:MOST_ERRORS]


def prompt_about(
    asker: Asker, guidance: str, errors: list[Mistake], setbacks: list[str]
) -> tuple[Prompt, int]:
    """A prompt with as many of the errors as fit, and how many those are."""
    samples = {row["id"]: row for row in asker.dev.rows_in(asker.dev.searched)}
    texts = [described(each, samples[each.id], asker.rubric, asker.scale) for each in errors]
    fitting = max(1, sum(size <= _MOST_TOKENS for size in accumulate(map(estimate_tokens, texts))))
    return rewrite_prompt(asker.rubric, asker.scale, guidance, texts[:fitting], setbacks), fitting
