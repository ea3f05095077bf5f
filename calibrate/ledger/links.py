"""From a result to the ledgers that know of it."""

from itertools import dropwhile
from os import PathLike
from pathlib import Path

from calibrate.ledger.entries import LabelSet
from calibrate.ledger.file import ledger_in, read_ledger
from calibrate.results.ledger_link import LedgerLink, read_link
from calibrate.results.sources import ResultSource, folder_of, result_of


def link_of(source: ResultSource) -> LedgerLink | None:
    """None for a result that was made without a ledger."""
    if not isinstance(source, str | PathLike) and source.findings.ledger:
        return source.findings.ledger
    folder = folder_of(source)
    return read_link(folder / "evidence") if folder else None


def own_ledger(source: ResultSource) -> Path | None:
    """The ledger of a saved result's folder, which serves the results set aside in it too.

    Criteria share that of their overview, so that a new name does not start a new one.
    """
    if (folder := folder_of(source)) is None:
        return None
    folder = folder.resolve()
    folder = folder.parent.parent if folder.parent.name == "earlier" else folder
    return ledger_in(folder.parent if result_of(source).criterion == folder.name else folder)


def linked_ledger(source: ResultSource) -> Path | None:
    """The ledger in which a result was recorded, if it can be found."""
    if (link := link_of(source)) is None:
        return None
    places = [Path(link.path)]
    if folder := folder_of(source):
        # The result may have moved within its lab, as one that is set aside does.
        inside = Path(*dropwhile("..".__eq__, Path(link.path).parts))
        folder = folder.resolve()
        places = [folder / link.path, *(above / inside for above in folder.parents)]
    for place in places:
        if link.label_set in (each.key for each in read_ledger(place).all(LabelSet)):
            return place.resolve()
    return None


def ledgers_of(source: ResultSource, study: Path | None) -> list[Path]:
    """Where a withdrawal is looked for. Without a study, that is the result's folder alone."""
    found = [own_ledger(source)]
    if study is not None:
        found += [ledger_in(study.parent), linked_ledger(source)]
    return [path for path in found if path]
