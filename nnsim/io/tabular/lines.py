"""The lines of a text. A long one takes more memory than its numbers, so it is read again, a piece at a time."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from io import StringIO
from itertools import islice
from typing import NamedTuple, TextIO, overload

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.progress import carry_on

PIECE = 300_000
"""About so many characters are split at a time."""
RARE = '"#.'
"""The marks that `near` can look for."""


class _Piece(NamedTuple):
    """Some whole lines."""

    place: int
    length: int
    marks: str
    glimpse: str
    """Enough of it to tell whether the file has been saved anew."""


class Lines(Sequence[str]):
    """As `text.split("\\n")`, without the empty lines at the end."""

    def __init__(self, opened: Callable[[], AbstractContextManager[TextIO]]) -> None:
        self._opened, self._count, self.head = opened, 0, ""
        self._pieces: list[_Piece] = []
        self._firsts = [0]
        """The line at which each piece starts."""
        with opened() as file:
            place = file.tell()
            while text := file.read(PIECE) + file.readline():
                carry_on()
                self.head = self.head or text
                self._pieces.append(_Piece(place, len(text), "".join(filter(text.__contains__, RARE)), text[::997]))
                self._firsts.append(self._firsts[-1] + text.count("\n"))
                if filled := len(text.rstrip("\n")):
                    self._count = self._firsts[-1] + 1 - (len(text) - filled)
                place = file.tell()
        self._last: tuple[int, list[str]] = -1, []

    @classmethod
    def of(cls, text: str) -> Lines:
        file = StringIO(text, newline=None)
        return cls(lambda: nullcontext(file))

    @property
    def characters(self) -> int:
        return sum(piece.length for piece in self._pieces)

    def pieces(self) -> Iterator[str]:
        return map(self._text_of, self._pieces)

    def text(self) -> str:
        return "".join(self.pieces())

    def near(self, mark: str) -> Iterator[str]:
        """The lines of the pieces that hold a rare mark."""
        return (line for piece in self._pieces if mark in piece.marks for line in self._text_of(piece).split("\n"))

    def __iter__(self) -> Iterator[str]:
        lines = (line for piece in self.pieces() for line in piece.removesuffix("\n").split("\n"))
        return islice(lines, len(self))

    def __len__(self) -> int:
        return self._count

    @overload
    def __getitem__(self, index: int) -> str: ...
    @overload
    def __getitem__(self, index: slice) -> list[str]: ...
    def __getitem__(self, index: int | slice) -> str | list[str]:
        wanted = range(len(self))[index]
        if isinstance(wanted, int):
            lines, place = self._piece_with(wanted)
            return lines[place]
        assert wanted.step == 1
        found: list[str] = []
        while missing := len(wanted) - len(found):
            lines, place = self._piece_with(wanted[len(found)])
            found += lines[place : place + missing]
        return found

    def _piece_with(self, index: int) -> tuple[list[str], int]:
        """Its lines, and that line's place among them."""
        piece = bisect_right(self._firsts, index, hi=len(self._pieces)) - 1
        if piece != (last := self._last)[0]:
            last = self._last = piece, self._text_of(self._pieces[piece]).removesuffix("\n").split("\n")
        return last[1], index - self._firsts[piece]

    def _text_of(self, piece: _Piece) -> str:
        with suppress(UnicodeError, OSError), self._opened() as file:
            file.seek(piece.place)
            if len(text := file.read(piece.length)) == piece.length and text[::997] == piece.glimpse:
                return text
        raise file_changed()


def file_changed() -> InputError:
    return InputError(tr("The file has changed since it was opened. Open it again."))
