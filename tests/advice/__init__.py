"""The cases of test_advice.py, in a module for each feature.

A module may define any of these:

- FILES: the text of each input, by a name that no other module uses;
- ERRORS: a message, what provokes it (a command line or a call), and each way out that it offers;
- FINDINGS: the same for a finding, which each way out must remove;
- OUT_OF_REACH: the messages that no small input provokes, with the reason.
"""

from functools import partial


def rows(header, body, times=1):
    """The text of a CSV file, from rows that are separated by spaces."""
    return "\n".join([header, *body.split() * times]).lstrip() + "\n"


def add(flags):
    return lambda command: f"{command} {flags}"


def drop(flags):
    return swap(flags, "")


def swap(old, new):
    def edit(command):
        assert old in command
        return command.replace(old, new)

    return edit


def instead(command):
    return lambda _: command


def using(**keywords):
    return lambda call: partial(call, **keywords)


def adding(first, second):
    """Tally twice, each time with these arguments, and evaluate the sum."""
    return f"tally {first} -o 1.tally && tally {second} -o 2.tally && evaluate 1.tally 2.tally"
