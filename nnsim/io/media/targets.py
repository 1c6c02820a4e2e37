"""The target of each sound or image: its sub-folder, or its row in a table of file names."""

import posixpath
import unicodedata
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

import numpy as np

from nnsim.configuration.columns import select_columns
from nnsim.configuration.target import infer_targets
from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import listed, quoted, tr
from nnsim.data.cells import Kind
from nnsim.data.table import Column
from nnsim.data.table_encoding import encode_targets
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened

TABLES = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


class Targets(NamedTuple):
    names: list[str]
    """The files that have one."""
    T: np.ndarray | None
    titles: list[str]
    notes: list[str]
    table: str = ""


def from_folders(names: list[str]) -> Targets | None:
    """The classes are the first level of folders at which the files part."""
    shared = posixpath.commonpath([posixpath.dirname(name) for name in names])
    parts = {name: name.removeprefix(shared).lstrip("/").split("/") for name in names}
    classes = {name: path[0] for name, path in parts.items() if len(path) > 1}
    if len(set(classes.values())) < 2:
        return None
    notes = [tr("The classes are the sub-folders: {names}.", names=listed(sorted(set(classes.values()))))]
    if loose := [name for name in names if name not in classes]:
        notes.append(tr("Left out as being in no sub-folder: {names}.", names=listed(loose, 6)))
    return Targets(list(classes), np.array([list(classes.values())]), ["class"], notes)


def from_tables(names: list[str], paths: list[Path], choice: Columns) -> Targets | None:
    """From the one of these that names the files."""
    files, found = _by_spelling(names), []
    for path in paths:
        try:
            with in_file(path):
                table = Opened(path).table(choice, known={*names, *map(posixpath.basename, names)})
                column = max(table.columns, key=lambda column: _naming(column, files))
                if not _naming(column, files)[0]:
                    raise InputError(tr("No column holds the names of the files, such as {name}.", name=names[0]))
            found.append((path, column))
        except InputError:
            # A folder may hold a read-me; and if it has classes, other tables too.
            if "table" in choice.given() or not (path.suffix.lower() == ".txt" or paths[1:] or from_folders(names)):
                raise
    if len(found) > 1:
        tables = listed(path.name for path, _ in found)
        raise InputError(tr("table: choose one of {tables}, which all name the files.", tables=tables))
    if not found:
        return None
    [(path, column)] = found
    with in_file(path):
        return _matched(names, files, column, choice, path.name)


def _matched(names: list[str], files: dict[str, set[str]], naming: Column, choice: Columns, title: str) -> Targets:
    table = naming.table
    others = [column for column in table.columns if column is not naming and column.kind is not Kind.EMPTY]
    if not others:
        raise InputError(tr("It needs a column of targets beside the names of the files."))
    varying = [column for column in others if len(set(column.texts) - {""}) > 1]
    columns = select_columns(table, choice.given().get("targets", ())) or infer_targets(varying or others, 0)
    T = encode_targets(table, columns)
    rows: dict[str, int] = {}
    strays = []
    for row in np.flatnonzero(~np.any([column.missing for column in columns], axis=0)).tolist():
        cell = naming.texts[row]
        if len(meant := sorted(_meant(cell, files))) > 1:
            cause = tr("{name} may be any of {names}; write it in full.", name=quoted(cell), names=listed(meant, 4))
            raise naming.error(row, cause)
        if not meant:
            strays.append(table.lines[row])
        elif (T[:, rows.setdefault(meant[0], row)] != T[:, row]).any():
            raise naming.error(row, tr("{name} was given another target above.", name=quoted(cell)))
    if not (kept := [name for name in names if name in rows]):
        raise InputError(tr("None of the files has a target."))
    cited = listed(column.cited for column in columns)
    notes = [tr("The targets are {names} in {table}.", names=cited, table=title), *table.notes]
    if strays:
        notes.append(tr("There is no file for {lines} of {table}.", lines=table.cite(strays), table=title))
    if lacking := [name for name in names if name not in rows]:
        notes.append(tr("Left out for want of a target: {names}.", names=listed(lacking, 6)))
    return Targets(kept, T[:, [rows[name] for name in kept]], [column.name for column in columns], notes, title)


def _naming(column: Column, files: dict[str, set[str]]) -> tuple[int, bool]:
    """How many files it names. Of two that name as many, words are likelier to be meant than numbers."""
    return sum(bool(_meant(cell, files)) for cell in set(column.texts)), column.kind is Kind.TEXT


def _meant(cell: str, files: dict[str, set[str]]) -> set[str]:
    """A cell may give more of the path than the folder has."""
    parts = _plain(cell).split("/")
    tails = ("/".join(parts[first:]) for first in range(len(parts)))
    return next((files[tail] for tail in tails if tail in files), set())


def _by_spelling(names: list[str]) -> dict[str, set[str]]:
    """With or without the folder and the suffix."""
    files = defaultdict(set)
    for name in names:
        for path in name, posixpath.basename(name):
            for spelling in path, posixpath.splitext(path)[0]:
                files[_plain(spelling)].add(name)
    return files | {_plain(name): {name} for name in names}


def _plain(name: str) -> str:
    """As Windows, macOS and a spreadsheet, which drops the zeros of 007, would all agree on it."""
    text = " ".join(unicodedata.normalize("NFKC", name).casefold().replace("\\", "/").split())
    return (text.lstrip("0") or "0") if text.isdecimal() else text
