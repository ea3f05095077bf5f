"""Fixed-sequence testing: the policy's candidates take turns, each at the whole error rate.

A wrong certificate needs the first candidate that truly misses the policy to pass, and that is one
test, however many judges there are.
"""

from collections.abc import Mapping, Sequence

from calibrate.core.messages import Message, msg
from calibrate.core.policy import Policy
from calibrate.core.records import JudgeProfile
from calibrate.results.judge import JudgeResult

_NO_CANDIDATE = msg(
    "It is not among the policy's `candidates`, so it is measured and never certified."
)


def in_turn(judges: Sequence[JudgeProfile], policy: Policy) -> tuple[JudgeProfile, ...]:
    """The candidates in their order, and then the other judges."""
    turn = {name: place for place, name in enumerate(policy.candidates)}
    return tuple(sorted(judges, key=lambda judge: turn.get(judge.name, len(turn))))


def why_not_tested(name: str, policy: Policy, decided: Mapping[str, JudgeResult]) -> Message | None:
    """None if it is this judge's turn. `decided` holds the candidates before it."""
    if not policy.candidates:
        return None
    if name not in policy.candidates:
        return _NO_CANDIDATE
    for earlier in policy.candidates[: policy.candidates.index(name)]:
        if not decided[earlier].certified:
            return msg(
                "It comes after {earlier} in the policy's `candidates`, so it can be certified "
                "only once {earlier} is.",
                earlier=earlier,
            )
    return None


def may_have_share(name: str, policy: Policy) -> bool:
    """Whether escalation is tried. Its half of the error rate is the first candidate's alone."""
    return policy.candidates[:1] in ([], [name])
