"""What distinguishes one command from another. `runner` does the rest."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from inlier._cli.inputs import Inputs
from inlier._io import Table


@dataclass(frozen=True)
class Picker:
    """`pick(result, trusted)` gives the position in the list, whose items are called by the `noun`."""

    noun: str
    pick: Callable[[Any, Table], int]


@dataclass(frozen=True)
class Command:
    """A function behind a command of the same name.

    Attributes:
        function: What is called. Its options become flags.
        inputs: How the columns of a file become its arguments.
        describe: The paragraphs that give a result to a reader, from the result and the names of the columns.
        tally: A sentence to end the first paragraph, which costs a number for each row.
        methods: The choices for `--method`.
        streams: Whether the function takes rows that are not in memory.
        picker: How `--trusted` picks from the result, if that is a list.
        json_properties: The result's properties that `--json` prints with its fields.
    """

    function: Callable[..., Any]
    inputs: Inputs
    describe: Callable[[Any, Sequence[str]], Iterable[str]]
    tally: Callable[[Any], str] | None = None
    methods: Sequence[str] = ()
    streams: bool = False
    picker: Picker | None = None
    json_properties: Sequence[str] = ()
