"""Places in a file. Their numbers are not grouped, so that an editor can be sent to them."""

from acierto._messages import Message, message


def line_of(source: str, number: int) -> Message:
    return message("common.line", source=source, number=str(number))


def row_of(source: str, number: int) -> Message:
    return message("common.row", source=source, number=str(number))
