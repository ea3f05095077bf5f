"""A card as a page for a manager, and as a sheet for the terminal and a pull request."""

from collections.abc import Iterator

from calibrate.core.messages import Message, msg, plural, sentences
from calibrate.report.scorecard.answer import answer_lines, gate_line, headline
from calibrate.report.scorecard.grids import main_grid, retrieval_grids, slice_grids
from calibrate.report.sheets.sheet import Section, Sheet
from calibrate.results.scorecard import Card, CardCriterion, Handout, Moved, Moves

MOST_ON_A_PAGE = 50

_MOST_ON_A_SHEET = 3
_CHARACTERS_ON_A_SHEET = 160
_TITLE = msg("Scorecard")


def card_page(card: Card, language: str, *, whole_page: bool = True) -> str:
    """A page that loads nothing from outside, or just its content for a notebook."""
    from calibrate.report.html.render import render  # Only a page needs Jinja.

    tone, words = headline(card)
    return render(
        "scorecard.html" if whole_page else "scorecard_content.html",
        language,
        card=card,
        title=_TITLE,
        tone=tone,
        headline=words,
        lines=list(answer_lines(card)),
        main=main_grid(card),
        lead=_how_to_read(card),
        gates=[(gate.status, gate_line(card, gate)) for gate in card.gates],
        retrieval=list(retrieval_grids(card)),
        slices=list(slice_grids(card)),
        most=MOST_ON_A_PAGE,
        moved=_moved,
        about_handout=_about_handout,
        about_judge=_about_judge,
    )


def card_sheet(card: Card, *, examples: bool = True) -> Sheet:
    """Without `examples`, the questions that got worse and better are only counted."""
    main = main_grid(card)
    sections = [Section(main.heading, _how_to_read(card), main.table)]
    if passed := [gate_line(card, gate) for gate in card.gates if gate.status == "passed"]:
        sections.append(Section(msg("Gates"), lines=passed))
    for grid in (*retrieval_grids(card), *slice_grids(card, retrieval=False)):
        sections.append(Section(grid.heading, grid.lead, grid.table))
    moved = [each for each in card.moves if each.worse or each.better]
    if examples:
        sections += [Section(_moved(each), lines=[*_some_moves(each)]) for each in moved]
    elif moved:
        sections.append(
            Section(msg("Questions that got worse or better"), lines=[*map(_moved, moved)])
        )
    judges = [sentences(_about_judge(each), *each.objections[:1]) for each in card.criteria]
    sections.append(Section(msg("What it rests on"), lines=[*judges, *card.warnings]))
    if card.handouts:
        sections.append(Section(msg("What to label"), lines=[*map(_about_handout, card.handouts)]))
    return Sheet(_TITLE, *headline(card), list(answer_lines(card)), sections)


def _how_to_read(card: Card) -> Message:
    level = f"{card.confidence * 100:g}%"
    if len(card.versions) == 1:
        return msg("Each rate has its {level} interval.", level=level)
    return msg(
        "Each rate has its {level} interval. Differences are from {first}, on the same questions.",
        level=level,
        first=card.called(card.versions[0].name),
    )


def _moved(moves: Moves) -> Message:
    return msg(
        "{version} on {criterion}: {worse:,} got worse, {better:,} got better",
        version=moves.version,
        criterion=moves.criterion,
        worse=len(moves.worse),
        better=len(moves.better),
    )


def _some_moves(moves: Moves) -> Iterator[Message]:
    for item in moves.worse[:_MOST_ON_A_SHEET]:
        yield msg("Worse: {item}", item=_briefly(item))
    for item in moves.better[:_MOST_ON_A_SHEET]:
        yield msg("Better: {item}", item=_briefly(item))


def _briefly(item: Moved) -> str:
    def cut(text: str) -> str:
        return text[:_CHARACTERS_ON_A_SHEET] + "…" * (len(text) > _CHARACTERS_ON_A_SHEET)

    about = item.after.id
    if item.question:
        about = msg("{id}, “{question}”", id=about, question=cut(item.question))
    if not item.after.reason:
        return about
    return msg("{item} (the judge: {reason})", item=about, reason=cut(item.after.reason))


def _about_judge(criterion: CardCriterion) -> Message:
    names = {"name": criterion.name, "judge": criterion.judge}
    if criterion.standing == "certified":
        return msg("{name} was judged by {judge}, which is certified.", **names)
    if criterion.doubted:
        return msg("{name} was judged by {judge}, which is not certified.", **names)
    if criterion.name == criterion.judge:  # An estimate's metric is named after its judge.
        return msg("The judge is {judge}.", **names)
    return msg("{name} was judged by {judge}.", **names)


def _about_handout(handout: Handout) -> Message:
    names = {"file": handout.file, "version": handout.version}
    if handout.purpose == "to_label":
        return plural(
            "To correct the rates of {version}, label the {n:,} random item in {file}.",
            "To correct the rates of {version}, label the {n:,} random items in {file}.",
            handout.items,
            **names,
        )
    return plural(
        "{file} holds {n:,} failing item of {version}, to label for tuning (dev).",
        "{file} holds {n:,} failing items of {version}, to label for tuning (dev).",
        handout.items,
        **names,
    )
