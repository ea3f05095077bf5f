"""Blind items as a workbook to label. Filled in, it is a labels table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from calibrate.core.messages import msg, msg_in
from calibrate.core.text_files import replacing
from calibrate.data.column_names import LABELS, column_key, keys_of
from calibrate.data.formats.write import text_cell
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import CRITERION, NOTE_KEYS
from calibrate.labelling.blind import BlindItem
from calibrate.labelling.form import Form, Question
from calibrate.labelling.wrapping import cell_pieces, row_height, text_width

_WIDEST, _NARROWEST, _GUIDE_WIDTH = 64, 24, 100
_HEADER_ROW = 2
_MOST_FROZEN = 4
"""More columns of labels than this, held in place, would leave no room for the texts."""

_LABEL, _COMMENT = msg_in("for raters", "label"), msg_in("for raters", "comment")
_RATER, _ID = msg_in("for raters", "rater"), msg_in("for raters", "id")

_WRAPPED = Alignment(wrap_text=True, vertical="top")
_BOLD, _GREY = Font(name="Calibri", bold=True), Font(name="Calibri", color="999999")
_TO_FILL = PatternFill("solid", fgColor="FFF8DC")
_RULE = Border(bottom=Side("thin", color="999999"))


def write_sheet(form: Form, items: Sequence[BlindItem], rater: str | None, path: Path) -> None:
    book = Workbook()
    book.properties.creator = None
    # A queue waits for a blank, so a rater who cannot judge must say so.
    queued = any(item.queued for item in items)
    _write_guide(book.worksheets[0], form, queued)
    sheet = book.create_sheet(form.says(msg_in("for raters", "labels")))
    _write_items(sheet, form, items, rater)
    for place, question in enumerate(form.questions, 1):
        menu = _label_menu(question, [form.skip.word] if queued else [])
        letter = get_column_letter(place)
        menu.add(f"{letter}{_HEADER_ROW + 1}:{letter}{_HEADER_ROW + len(items)}")
        sheet.add_data_validation(menu)
    with replacing(path) as draft, draft.open("wb") as file:
        book.save(file)


def _write_guide(sheet: Any, form: Form, queued: bool) -> None:
    sheet.title = form.says(msg_in("for raters", "read first"))
    sheet.column_dimensions["A"].width = _GUIDE_WIDTH
    lines = []
    for each in form.questions:
        title = _named(form, each.criterion, each.text) if form.is_joint else each.text
        rest = [*form.guidance(each), *(choice.text for choice in each.choices)]
        lines += [(title, True), *((line, False) for line in rest)]
    lines.append((form.says(_instructions(form, queued)), form.is_joint))
    pieces = [(piece, bold) for text, bold in lines for piece in cell_pieces(text, _GUIDE_WIDTH)]
    for number, (piece, bold) in enumerate(pieces, 1):
        sheet.append([text_cell(sheet, piece)])
        sheet.cell(number, 1).alignment = _WRAPPED
        sheet.row_dimensions[number].height = row_height(piece, _GUIDE_WIDTH)
        if bold:
            sheet.cell(number, 1).font = _BOLD


def _instructions(form: Form, queued: bool) -> str:
    return msg(
        "On the next sheet, {where}. {if_unsure} A comment is optional. Work alone, and leave the "
        "id column as it is.",
        where=msg("choose a label for each question in the first cells of each row")
        if form.is_joint
        else msg("choose one label in the first cell of each row"),
        if_unsure=msg(
            "Leave none blank. Choose skip only if you cannot judge: it counts against the judge."
        )
        if queued
        else msg("Leave it blank if you cannot judge."),
    )


def _named(form: Form, name: str, text: str) -> str:
    return form.says(msg_in("for raters", "{label}: {meaning}", label=name, meaning=text))


def _write_items(sheet: Any, form: Form, items: Sequence[BlindItem], rater: str | None) -> None:
    def to_fill(kind: str, width: int) -> list[tuple[str, int, list[str]]]:
        names = [_named(form, kind, each.criterion) for each in form.questions]
        headings = names if form.is_joint else [form.says(kind)]
        return [(heading, width, [""] * len(items)) for heading in headings]

    labels = to_fill(_LABEL, 18 if form.is_joint else 11)
    texts = list(_text_columns(form, items))
    columns = [
        *labels,
        *texts,
        *to_fill(_COMMENT, _NARROWEST),
        # Hidden between two columns, these move with any rows that a rater sorts or copies.
        *([] if form.is_joint else [(CRITERION, 14, [form.questions[0].criterion] * len(items))]),
        (JUDGED, 14, [item.fingerprint for item in items]),
        *([(form.says(_RATER), 14, [rater] * len(items))] if rater else []),
        (form.says(_ID), 14, [item.code for item in items]),
    ]
    sheet.append([text_cell(sheet, question.text) for question in form.questions])
    sheet.append([text_cell(sheet, heading) for heading, _, _ in columns])
    for number in (1, _HEADER_ROW):
        for cell in sheet[number]:
            cell.font = _BOLD
            if form.is_joint:  # Each question stands above its own column.
                cell.alignment = _WRAPPED
    for place, (heading, width, _) in enumerate(columns, 1):
        dimensions = sheet.column_dimensions[get_column_letter(place)]
        dimensions.width, dimensions.hidden = width, heading in (CRITERION, JUDGED)
    for row in range(len(items)):
        cells = [
            text_cell(sheet, column[row]) if column[row] else WriteOnlyCell(sheet)
            for *_, column in columns
        ]
        for place, cell in enumerate(cells):
            cell.alignment, cell.border = _WRAPPED, _RULE
            if place < len(labels):
                cell.fill = _TO_FILL
        cells[-1].font = _GREY
        sheet.append(cells)
        height = max(row_height(column[row], width) for _, width, column in texts)
        sheet.row_dimensions[_HEADER_ROW + 1 + row].height = height
    frozen = len(labels) if len(labels) <= _MOST_FROZEN else 0
    sheet.freeze_panes = f"{get_column_letter(frozen + 1)}{_HEADER_ROW + 1}"


def _text_columns(form: Form, items: Sequence[BlindItem]) -> Iterator[tuple[str, int, list[str]]]:
    """Each heading, width and cells. A pair's two sides get the same width."""
    ours = keys_of(LABELS) | NOTE_KEYS
    for column, heading in form.headings.items():
        alike = next((judged for judged in form.judged if column in judged), (column,))
        longest = max(text_width(item.texts[name]) for item in items for name in alike)
        width = min(max(longest // 4, _NARROWEST), _WIDEST)
        pieces = [cell_pieces(item.texts[column], width) for item in items]
        for part in range(max(map(len, pieces))):
            # A text headed "id" or "human" would be read back as the id or the label.
            plain = not part and column_key(heading) not in ours
            continued = msg("{heading}, part {number}", heading=heading, number=part + 1)
            title = heading if plain else form.says(continued)
            yield title, width, [text[part] if part < len(text) else "" for text in pieces]


def _label_menu(question: Question, others: list[str]) -> DataValidation:
    listed = ",".join([*(choice.word for choice in question.choices), *others])
    if len(listed) < 255:  # Excel's limit
        return DataValidation("list", f'"{listed}"', allowBlank=True, showErrorMessage=True)
    lowest, highest = question.scale.labels[0], question.scale.labels[-1]
    return DataValidation("whole", lowest, highest, allowBlank=True, showErrorMessage=True)
