"""What the `labels` commands print. Each ends by naming the next command."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from calibrate.cli._speech import command_line, say, say_next
from calibrate.core.messages import joined, listed, msg

if TYPE_CHECKING:
    from calibrate.labelling.chosen import Chosen
    from calibrate.labelling.hand_out import Sheets
    from calibrate.labelling.merge import Merged
    from calibrate.labelling.review import Review
    from calibrate.labelling.studio import Pushed

_MAX_LISTED = 20
_OVERLAP = 20
_LABELS = "labels.csv"


def show_chosen(chosen: "Chosen", out: Path, study: Path | None, divided: bool) -> None:
    say(chosen.summary, warnings=chosen.warnings)
    if chosen.sheets is None:
        _say_how_to_label(out, study, chosen.criteria)
    else:
        show_sheets(chosen.sheets, divided)


def show_pushed(pushed: "Pushed", url: str | None) -> None:
    say(
        *_asked(pushed.criteria),
        msg(
            "Project {number} ('{title}'): {added:,} added, {known:,} there already.",
            number=pushed.project.id,
            title=pushed.project.title,
            added=pushed.added,
            known=pushed.known,
        ),
        msg("Raters open: {url}", url=pushed.url),
        warnings=pushed.warnings,
    )
    server = ["--url", url] if url else []
    _say_then("labels", "pull", pushed.project.id, *server, "--out", pushed.labels or _LABELS)


def show_sheets(written: "Sheets", divided: bool) -> None:
    say(*_asked(written.criteria), warnings=written.warnings)
    for path, count in zip(written.paths, written.counts, strict=True):
        say(msg("{path}: {count:,} to label.", path=path, count=count))
    if written.paths[1:] and not divided and written.items > _OVERLAP:
        say(
            msg(
                "Each has all the items, in another order. To divide them instead, add "
                "--overlap 20."
            )
        )
    _say_then("labels", "import", *written.paths, "--out", written.labels or _LABELS)


def show_merged(merged: "Merged") -> None:
    changes = [
        _about(
            row.get("criterion"),
            msg(
                "{item} by {rater}: {on_disk} on disk, now {label}",
                item=row["id"],
                rater=row["rater"],
                on_disk=row["on_disk"],
                label=row["label"],
            ),
        )
        for row in merged.differing.to_dict("records")
    ]
    kept = msg("Kept as on disk; --update takes the new label:")
    _list(msg("Updated:") if merged.updated else kept, changes, msg("not listed"))
    say(
        msg(
            "{path}: {added:,} added, {known:,} there already, {changed}; {total:,} in all.",
            path=merged.path,
            added=merged.added,
            known=merged.known,
            changed=msg("{count:,} updated", count=len(changes))
            if merged.updated
            else msg("{count:,} differing", count=len(changes)),
            total=merged.total,
        ),
        warnings=merged.warnings,
    )
    if len(merged.criteria) > 1:
        counts = listed(f"{name} {count:,}" for name, count in merged.criteria.items())
        say(msg("Labels for each criterion: {counts}.", counts=counts))
    if merged.earlier_copy is not None:
        say(msg("The file as it was is kept in {path}", path=merged.earlier_copy))
    if merged.total:
        run = command_line("run", "STUDY", *(["--split", "dev"] if merged.dev_only else []))
        say(msg("Next: {run}, with a study whose 'labels' is {path}", run=run, path=merged.path))
    else:
        say(msg("Next: the same command again, once raters have given labels."))


def show_review(review: "Review", out: Path | None, study: Path | None) -> None:
    headings = {
        "raters_split": msg("Raters split:"),
        "contradicted": msg("Every judge contradicts the label:"),
    }
    doubts = review.doubts
    for (criterion, why), rows in doubts.groupby(["criterion", "queue"], sort=False):
        said = rows[["id", "people_said", "judges_said"]].itertuples(index=False)
        lines = [f"{item}  " + " | ".join(filter(None, both)) for item, *both in said]
        _list(_about(criterion, headings[str(why)]), lines, msg("--out FILE writes all"))
    say(*review.summary.split("\n"), warnings=review.warnings)
    if doubts.empty:
        say_next("run", study or "STUDY")
    elif out is None:
        say(msg("Next: the same command with --out again.jsonl, to have these labelled again."))
    else:
        say(msg("{path} holds them, for one more rater to label.", path=out))
        _say_how_to_label(out, study)


def _say_then(*words: object) -> None:
    say(msg("Once they are labelled: {command}", command=command_line(*words)))


def _say_how_to_label(samples: Path, study: Path | None, criteria: Iterable[str] = ()) -> None:
    asking = ["--study", study] if study else ["--rubric", "NAME"]
    asking += [word for name in criteria for word in ("--criterion", name)]
    sheet = command_line("labels", "sheet", samples, *asking, "--out", samples.with_suffix(".xlsx"))
    say(msg("Next: {command} (or `labels push`, for Label Studio)", command=sheet))


def _asked(criteria: Mapping[str, str]) -> list[str]:
    scales = listed(f"{name} ({scale})" for name, scale in criteria.items())
    return [msg("Raters answer: {criteria}.", criteria=scales)] if len(criteria) > 1 else []


def _about(criterion: object, line: str) -> str:
    return joined(f"[{criterion}] ", line) if criterion else line


def _list(heading: str, lines: list[str], about_the_rest: str) -> None:
    if lines:
        say(heading, *(joined("  ", line) for line in lines[:_MAX_LISTED]))
    if (more := len(lines) - _MAX_LISTED) > 0:
        say(joined("  ", msg("and {count:,} more ({hint})", count=more, hint=about_the_rest)))
