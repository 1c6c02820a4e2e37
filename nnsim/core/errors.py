"""The one error that a user can cause."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from nnsim.core.messages import sentences, tr


class Answer(NamedTuple):
    """One answer to an `AmbiguousInputError`: a value for a reading option."""

    title: str
    key: str
    value: str | int

    def format_option(self) -> str:
        text = str(self.value)
        return f"--{self.key.replace('_', '-')} " + (text if text.isidentifier() or text.isdecimal() else f'"{text}"')


class InputError(ValueError):
    """Something that the user gave is wrong. The message names the place and the cause."""


class AmbiguousInputError(InputError):
    """The evidence supports several readings of the input, so the user has to choose one."""

    def __init__(self, question: str, choices: Sequence[Answer]) -> None:
        """`choices` has the likeliest answer first."""
        options = (tr("{option} for {title}", option=choice.format_option(), title=choice.title) for choice in choices)
        super().__init__(sentences(question, tr("Pass {options}.", options=tr(", or ").join(options))))
        self.question, self.choices = question, tuple(choices)


def placed(place: object, cause: object) -> InputError:
    return InputError(tr("{place}: {cause}", place=place, cause=cause))


@contextmanager
def in_file(path: str | PathLike[str]) -> Iterator[None]:
    """Name the file in whatever goes wrong while it is read or written."""
    try:
        yield
    except AmbiguousInputError as question:
        question.args = placed(Path(path).name, question).args
        raise
    except InputError as error:
        raise placed(Path(path).name, error) from None
    except OSError as error:
        raise placed(path, error.strerror or error) from None
