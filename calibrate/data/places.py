"""How a message names a table, or a place in one."""

from calibrate.core.messages import Message, msg, msg_in

OF_FILE = " of "
"""Between a row's number and its file, in a table that was joined from several."""
_UNITS = {
    "row": (msg_in("after a number", "row"), msg_in("after a number", "rows")),
    "line": (msg_in("after a number", "line"), msg_in("after a number", "lines")),
    "record": (msg_in("after a number", "record"), msg_in("after a number", "records")),
    "task": (msg_in("after a number", "task"), msg_in("after a number", "tasks")),
    "item": (msg_in("after a number", "item"), msg_in("after a number", "items")),
}
_ROLES = {
    "samples": msg_in("a kind of table", "samples"),
    "labels": msg_in("a kind of table", "labels"),
    "verdicts": msg_in("a kind of table", "verdicts"),
    "passages": msg_in("a kind of table", "passages"),
}


def role_word(role: str) -> str:
    return _ROLES.get(role, role)


def unit_word(unit: str, count: int = 1) -> Message:
    one, many = _UNITS[unit]
    return one if count == 1 else many


def place(unit: str, number: object) -> Message:
    """Such as `row 7`."""
    if unit == "item":
        return msg("item {id}", id=number)
    number, _, file = str(number).partition(OF_FILE)
    at = msg_in("a place in a table", "{unit} {number}", unit=unit_word(unit), number=number)
    return msg_in("a place in a table", "{place} of {file}", place=at, file=file) if file else at


def place_in(table: object, unit: str, number: object) -> Message:
    """Such as `labels.csv, row 7`."""
    return msg("{table}, {place}", table=table, place=place(unit, number))
