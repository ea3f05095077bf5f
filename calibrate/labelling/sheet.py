"""Blind items as a workbook to label. Filled in, it is a labels table."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from unicodedata import east_asian_width

from openpyxl import Workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.datavalidation import DataValidation

from calibrate.core.text_files import replacing
from calibrate.data.column_names import LABELS, column_key, keys_of
from calibrate.data.formats.write import text_cell
from calibrate.data.schema.judged_text import JUDGED
from calibrate.data.schema.label_notes import CRITERION, NOTE_KEYS
from calibrate.labelling.form import BlindItem, Form
from calibrate.labelling.wording import WORDING

_WIDEST, _NARROWEST, _GUIDE_WIDTH = 64, 24, 100
_LINE_POINTS = 15
_MAX_LINES = 26
"""Excel's tallest row shows no more, so longer text goes on in the next column."""
_HEADER_ROW = 2

_WRAPPED = Alignment(wrap_text=True, vertical="top")
_BOLD, _GREY = Font(name="Calibri", bold=True), Font(name="Calibri", color="999999")
_TO_FILL = PatternFill("solid", fgColor="FFF8DC")
_RULE = Border(bottom=Side("thin", color="999999"))


def write_sheet(form: Form, items: Sequence[BlindItem], rater: str | None, path: Path) -> None:
    book = Workbook()
    book.properties.creator = None
    _write_guide(book.worksheets[0], form, "how_in_queue" if _queued(items) else "how")
    _write_items(book.create_sheet(WORDING[form.language]["labels_sheet"]), form, items, rater)
    with replacing(path) as draft, draft.open("wb") as file:
        book.save(file)


def _write_guide(sheet: Any, form: Form, how: str) -> None:
    words = WORDING[form.language]
    sheet.title = words["guide_sheet"]
    sheet.column_dimensions["A"].width = _GUIDE_WIDTH
    texts = [form.question, form.guidance, *(choice.text for choice in form.choices), words[how]]
    pieces = [piece for text in texts if text for piece in _pieces(text, _GUIDE_WIDTH)]
    for number, piece in enumerate(pieces, 1):
        sheet.append([text_cell(sheet, piece)])
        sheet.cell(number, 1).alignment = _WRAPPED
        sheet.row_dimensions[number].height = _height(piece, _GUIDE_WIDTH)
    sheet["A1"].font = _BOLD


def _write_items(sheet: Any, form: Form, items: Sequence[BlindItem], rater: str | None) -> None:
    words = WORDING[form.language]
    texts = list(_text_columns(form, items))
    columns = [
        (words["label"], 11, [""] * len(items)),
        *texts,
        (words["comment"], _NARROWEST, [""] * len(items)),
        # Hidden between two columns, these move with any rows that a rater sorts or copies.
        (CRITERION, 14, [form.criterion] * len(items)),
        (JUDGED, 14, [item.fingerprint for item in items]),
        *([(words["rater"], 14, [rater] * len(items))] if rater else []),
        (words["id"], 14, [item.code for item in items]),
    ]
    sheet.append([text_cell(sheet, form.question)])
    sheet.append([text_cell(sheet, heading) for heading, _, _ in columns])
    for cell in (*sheet[1], *sheet[_HEADER_ROW]):
        cell.font = _BOLD
    for place, (heading, width, _) in enumerate(columns, 1):
        dimensions = sheet.column_dimensions[get_column_letter(place)]
        dimensions.width, dimensions.hidden = width, heading in (CRITERION, JUDGED)
    for row in range(len(items)):
        cells = [
            text_cell(sheet, column[row]) if column[row] else WriteOnlyCell(sheet)
            for *_, column in columns
        ]
        for cell in cells:
            cell.alignment, cell.border = _WRAPPED, _RULE
        cells[0].fill, cells[-1].font = _TO_FILL, _GREY
        sheet.append(cells)
        height = max(_height(column[row], width) for _, width, column in texts)
        sheet.row_dimensions[_HEADER_ROW + 1 + row].height = height
    sheet.freeze_panes = f"B{_HEADER_ROW + 1}"
    menu = _label_menu(form, [words["skip"]] if _queued(items) else [])
    menu.add(f"A{_HEADER_ROW + 1}:A{_HEADER_ROW + len(items)}")
    sheet.add_data_validation(menu)


def _text_columns(form: Form, items: Sequence[BlindItem]) -> Iterator[tuple[str, int, list[str]]]:
    """Each heading, width and cells. A pair's two sides get the same width."""
    continued = WORDING[form.language]["continued"]
    ours = keys_of(LABELS) | NOTE_KEYS
    for column, heading in form.headings.items():
        alike = form.judged if column in form.judged else (column,)
        longest = max(_width(item.texts[name]) for item in items for name in alike)
        width = min(max(longest // 4, _NARROWEST), _WIDEST)
        pieces = [_pieces(item.texts[column], width) for item in items]
        for part in range(max(map(len, pieces))):
            # A text headed "id" or "human" would be read back as the id or the label.
            plain = not part and column_key(heading) not in ours
            title = heading if plain else continued.format(heading=heading, number=part + 1)
            yield title, width, [text[part] if part < len(text) else "" for text in pieces]


def _queued(items: Sequence[BlindItem]) -> bool:
    """A queue waits for a blank, so a rater who cannot judge must say so."""
    return any(item.hidden.queue for item in items)


def _label_menu(form: Form, others: list[str]) -> DataValidation:
    listed = ",".join([*(choice.word for choice in form.choices), *others])
    if len(listed) < 255:  # Excel's limit
        return DataValidation("list", f'"{listed}"', allowBlank=True, showErrorMessage=True)
    lowest, highest = form.scale.labels[0], form.scale.labels[-1]
    return DataValidation("whole", lowest, highest, allowBlank=True, showErrorMessage=True)


def _width(text: str) -> int:
    return len(text) if text.isascii() else sum(1 + (east_asian_width(c) in "WF") for c in text)


def _lines(text: str, width: int) -> Iterator[str]:
    """About the lines that a cell wraps `text` into. Joined, they are `text` again."""
    for paragraph in text.splitlines(keepends=True):
        start, used = 0, 0
        for place, character in enumerate(paragraph.rstrip("\r\n")):
            used += _width(character)
            if used > width - 2:
                end = paragraph.rfind(" ", max(start, place - 20), place) + 1 or place
                yield paragraph[start:end]
                start, used = end, _width(paragraph[end : place + 1])
        yield paragraph[start:]


def _pieces(text: str, width: int) -> list[str]:
    lines = list(_lines(text, width))
    return ["".join(lines[at : at + _MAX_LINES]) for at in range(0, len(lines), _MAX_LINES)]


def _height(text: str, width: int) -> int:
    return _LINE_POINTS * (min(len(list(_lines(text, width))), _MAX_LINES) + 1)
