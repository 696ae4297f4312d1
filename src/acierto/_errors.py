"""The one exception for bad input."""

from acierto._messages import Language, Message


class InputError(ValueError):
    """The input cannot be evaluated. The message gives the cause, the place and the way out.

    >>> import acierto
    >>> try:
    ...     acierto.evaluate([0, 1, 1], [0, 1])
    ... except acierto.InputError as error:
    ...     print(str(error).splitlines()[0])
    The columns differ in length: "truth" has 3 rows and "predicted" has 2.
    """

    _lang: str | None = None

    def __str__(self) -> str:
        return describe(self, Language.choose(self._lang))


def refusal(key: str, /, **values: object) -> InputError:
    """An InputError whose sentence is `key` in the message files."""
    return InputError(Message(key, values))


def describe(error: InputError, language: Language) -> str:
    return " ".join(language.show(part) for part in error.args)
