"""What `calibrate run --try` prints."""

from itertools import groupby

from calibrate._run.try_judges import TriedCall, Tryout
from calibrate.cli._speech import in_words, say
from calibrate.core.errors import StoppedError
from calibrate.core.messages import joined, msg
from calibrate.core.records import FAILURE_WORDS
from calibrate.report.terminal.text import console, plain
from calibrate.report.wording import money


def show_tryout(tryout: Tryout) -> None:
    out = console()
    for judge, calls in groupby(tryout.calls, lambda call: call.judge):
        out.print(plain(f"== {judge}", "bold"))
        for call in calls:
            out.print(
                plain(in_words(_headline(call)), "red" if call.failure else ""), soft_wrap=True
            )
            for line in in_words(call.reply).splitlines():
                out.print(plain(f"    {line}", "dim"), soft_wrap=True)
    if tryout.stopped:
        raise StoppedError(tryout.stopped)
    failed = sum(call.failure is not None for call in tryout.calls)
    counts = {"read": len(tryout.calls) - failed, "calls": len(tryout.calls)}
    if failed:
        say(msg("{read} of {calls} calls gave a verdict. Fix the others first.", **counts))
    else:
        say(msg("{read} of {calls} calls gave a verdict. Run the study without --try.", **counts))


def _headline(call: TriedCall) -> str:
    said = (
        msg("no verdict ({failure})", failure=FAILURE_WORDS[call.failure])
        if call.failure
        else call.verdict
    )
    facts = [said, None if call.score is None else msg("score {score:.3g}", score=call.score)]
    if (tokens := call.tokens).input_tokens:
        sent, received = tokens.input_tokens, tokens.output_tokens
        facts.append(msg("{sent:,} tokens in, {received:,} out", sent=sent, received=received))
        price = None if call.cost is None else msg("price {price}", price=money(call.cost))
        facts.append(price or msg("no prices set"))
    return joined(call.id, msg(": "), joined(*filter(None, facts), by=msg("; ")))
