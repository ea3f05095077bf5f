"""Two judges side by side, from labels only on the items where they differ."""

import numpy as np

from calibrate._compare.head_to_head import failed_calls, side_by_side
from calibrate.core.errors import InputError
from calibrate.core.intervals import reversed_difference, side_of
from calibrate.core.messages import msg
from calibrate.queues.between_labels import BetweenLabels
from calibrate.results.comparison import AAndB, ComparisonResult, WhereTheyDiffer
from calibrate.results.findings import Findings


def where_they_differ(findings: Findings, a: str | None, b: str | None) -> ComparisonResult:
    labels, result = BetweenLabels.of(findings.dataset, findings.verdicts), findings.result
    between, look, pool = labels.between, labels.look, labels.pool.items
    if between.earlier is not None or a is None or b is None or {a, b} != {between.a, between.b}:
        command = f"compare DIR {between.a} {between.b}" if between.earlier is None else "audit"
        raise InputError(
            msg(
                "These labels were chosen where '{a}' and '{b}' differ, so they can only hold "
                "those two against each other, with `calibrate {command}`.",
                a=between.a,
                b=between.b,
                command=command,
            )
        )
    found = labels.lead_of(between.b, (1 - result.policy.confidence) / 2)
    lead = found.difference
    if a == between.a:
        lead = reversed_difference(lead)
    metric, winner = result.main_metrics[0], (None, a, b)[side_of(lead)]
    labelled, on_pool = labels.labelled, findings.judged_on(pool, {a, b})
    readable = labelled.readable if labelled else pool.subset(np.zeros(len(pool), dtype=bool))
    listed = findings.judged_on(readable, {a, b})
    return ComparisonResult(
        a=a,
        b=b,
        items=look.count,
        grouped=pool.design.grouped,
        confidence=result.policy.confidence,
        metric=metric,
        winner=winner,
        winner_decision=None,
        labels_needed=None if winner else len(look.missing) or None,
        differences={metric: lead},
        estimates={metric: AAndB(None, None)},
        clearly_worse={name: [metric] if winner not in (name, None) else [] for name in (a, b)},
        listed_from="dev" if labelled and labelled.dev else "test",
        warnings=[*labels.cautions(found), *failed_calls(on_pool[a], on_pool[b])],
        between=WhereTheyDiffer(
            pool=len(pool), differing=found.differing, look=look.count, next_look=look.next_count
        ),
        **side_by_side(findings, listed[a], listed[b]),
    )
