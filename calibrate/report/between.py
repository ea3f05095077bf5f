"""What is said of labels that were chosen where two judges, or two rounds, differ."""

from collections.abc import Iterator

from calibrate.core.intervals import Interval
from calibrate.core.messages import Message, msg
from calibrate.metrics.registry import written_points
from calibrate.results.comparison import ComparisonResult
from calibrate.results.study import QueueProgress, Sides


def labelled_where(differing: int, pool: int, labels: int) -> Message:
    return msg(
        "They differ on {differing:,} of the pool's {pool:,} items. Labels that count so far: "
        "{labels:,}.",
        differing=differing,
        pool=pool,
        labels=labels,
    )


def to_next_look(remaining: int, look: int) -> Message:
    return msg(
        "The next answer comes at {look:,} labels; the queue has {remaining:,} to go.",
        look=look,
        remaining=remaining,
    )


def about_queue(queue: QueueProgress, sides: Sides) -> tuple[list[str], list[str]]:
    """The lines of a result, and what to do next."""
    names = {"a": sides.a, "b": sides.b}
    lines: list[str] = [
        msg(
            "They were chosen where {a} and {b} differ, to hold the two against each other.",
            **names,
        ),
        labelled_where(sides.differing, queue.pool, queue.look),
    ]
    if queue.next_look and queue.look not in queue.looks:
        hand_out = msg(
            "`calibrate labels next --study STUDY --between {a} {b}` hands them out.", **names
        )
        return lines, [to_next_look(queue.remaining, queue.next_look), hand_out]
    if sides.rounds:
        return lines, [
            msg("Run `calibrate audit` on this result, with the earlier round's as --baseline.")
        ]
    return lines, [msg("Run `calibrate compare` on this result, with {a} and {b}.", **names)]


def lead_lines(found: ComparisonResult) -> Iterator[Message]:
    where, change = found.between, found.differences[found.metric]
    assert where is not None
    assert isinstance(change, Interval)
    yield labelled_where(where.differing, where.pool, where.look)
    if found.winner:
        yield msg(
            "Over all items, {winner} is ahead by about {lead}.",
            winner=found.winner,
            lead=written_points("agreement", abs(change.estimate)),
        )
    else:
        most = written_points("agreement", max(-change.low, change.high))
        yield msg("Over all items, neither is ahead by more than {most}.", most=most)
    if found.labels_needed and where.next_look:
        yield to_next_look(found.labels_needed, where.next_look)
    yield msg(
        "Such labels certify nothing. They do not show how good either judge is, nor its recalls "
        "or biases."
    )
