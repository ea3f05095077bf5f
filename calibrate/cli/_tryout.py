"""What `calibrate run --try` prints."""

from itertools import groupby

from calibrate._run.try_judges import TriedCall, Tryout
from calibrate.core.errors import StoppedError
from calibrate.report.terminal.text import console, plain
from calibrate.report.wording import money


def show_tryout(tryout: Tryout) -> None:
    out = console()
    for judge, calls in groupby(tryout.calls, lambda call: call.judge):
        out.print(plain(f"== {judge}", "bold"))
        for call in calls:
            out.print(plain(_headline(call), "red" if call.failure else ""), soft_wrap=True)
            for line in call.reply.splitlines():
                out.print(plain(f"    {line}", "dim"), soft_wrap=True)
    if tryout.stopped:
        raise StoppedError(tryout.stopped)
    failed = sum(call.failure is not None for call in tryout.calls)
    out.print(
        f"{len(tryout.calls) - failed} of {len(tryout.calls)} calls gave a verdict. "
        + ("Fix the others first." if failed else "Run the study without --try."),
        soft_wrap=True,
    )


def _headline(call: TriedCall) -> str:
    said = f"no verdict ({call.failure})" if call.failure else call.verdict
    facts = [said, None if call.score is None else f"score {call.score:.3g}"]
    if call.tokens.input_tokens:
        facts.append(f"{call.tokens.input_tokens:,} tokens in, {call.tokens.output_tokens:,} out")
        facts.append("no prices set" if call.cost is None else f"price {money(call.cost)}")
    return f"{call.id}: {'; '.join(filter(None, facts))}"
