"""The settings that say which part of a file to read."""

from dataclasses import dataclass
from typing import Any

from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.settings import AUTO, Choice, Flag, Place, Settings, Several, outside, setting
from nnsim.data.dataset import COLUMNS, ROWS


class _FileName:
    def read(self, value: Any) -> str:
        return str(value).strip()

    def describe(self) -> str:
        return tr("the name of a file")


class _Encoding:
    def read(self, value: Any) -> str:
        name = str(value).strip().lower()
        try:
            "".encode(name)  # unlike codecs.lookup, this rejects binary codecs such as zlib
        except LookupError, ValueError:
            raise outside(self, value) from None
        return name

    def describe(self) -> str:
        return tr("a text encoding, such as utf-8, gbk or cp1252")


class _Marker:
    def read(self, value: Any) -> str:
        return str(value).strip()

    def describe(self) -> str:
        return tr("the text of a cell")


@dataclass(frozen=True)
class Columns(Settings):
    inputs: tuple[str | int, ...] = setting(
        AUTO,
        Several(Place()),
        tr("Inputs"),
        tr("The input columns or variables, or ranges such as 3:5; by default all but the targets."),
    )
    targets: tuple[str | int, ...] = setting(
        AUTO,
        Several(Place()),
        tr("Targets"),
        tr("The target columns or variables, or none; by default a column named like one, or the last."),
    )
    sheet: str | int = setting(AUTO, Place(), tr("Sheet"), tr("The sheet of a workbook; by default the first."))
    header: bool = setting(AUTO, Flag(), tr("Header"), tr("Whether the first row of a table names its columns."))
    variables: tuple[str, ...] = setting(
        AUTO,
        Several(Place()),
        tr("Variables"),
        tr("Those of a MATLAB or NumPy file to read: one that is a whole table, or the inputs and then the targets."),
    )
    orientation: str = setting(
        AUTO,
        Choice((ROWS, COLUMNS)),
        tr("Samples are"),
        tr("Whether the samples are the rows or the columns of the table, or of the first variable."),
    )
    encoding: str = setting(
        AUTO, _Encoding(), tr("Encoding"), tr("The encoding of a text file; by default it is detected.")
    )
    target_file: str = setting(
        AUTO, _FileName(), tr("Target file"), tr("A second file that holds the targets, in the order of the inputs.")
    )
    target_sheet: str | int = setting(
        AUTO, Place(), tr("Target sheet"), tr("The sheet that holds the targets, in this workbook or the target file.")
    )
    missing: tuple[str, ...] = setting(
        AUTO,
        Several(_Marker()),
        tr("Missing values"),
        tr("More markers of a missing cell, such as <55 or -1. With none, far-off values such as -9999 stay numbers."),
    )
    table: str = setting(
        AUTO,
        _FileName(),
        tr("Table"),
        tr("For sounds or images: a table of their file names and targets; by default the one in their folder."),
    )

    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self.values().items() if value != AUTO}

    def refuse(self, *keys: str) -> None:
        """These, or else all, have nothing to choose from."""
        for key in self.given():
            if key in keys or not keys:
                raise InputError(tr("{key}: there is nothing of that sort to choose from here.", key=key))
