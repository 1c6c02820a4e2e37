"""A file or some text that has been opened, from which samples can be taken in more than one way."""

import re
from collections.abc import Collection
from dataclasses import replace
from functools import cache
from pathlib import Path

from nnsim.configuration.column_names import is_named_like
from nnsim.configuration.given_network import GivenNetwork
from nnsim.configuration.imported_weights import is_export
from nnsim.core import matlab
from nnsim.core.errors import AmbiguousInputError, Answer, InputError, in_file
from nnsim.core.limits import MAX_CELLS
from nnsim.core.messages import quoted, tr
from nnsim.core.numbers import ascii_marks
from nnsim.core.settings import AUTO
from nnsim.data.dataset import COLUMNS
from nnsim.data.table import Table
from nnsim.io.arrays import holds_variables, read_variables
from nnsim.io.choosing import Columns
from nnsim.io.given_network import extract_network
from nnsim.io.paths import expanded
from nnsim.io.tabular.arff import is_arff, read_arff
from nnsim.io.tabular.counts import read_counted
from nnsim.io.tabular.decoding import DecodingError, decode_lines
from nnsim.io.tabular.libsvm import is_libsvm, read_libsvm
from nnsim.io.tabular.lines import Lines
from nnsim.io.tabular.matrices import Matrices
from nnsim.io.tabular.orange import read_orange
from nnsim.io.tabular.orientation import find_orientation_question
from nnsim.io.tabular.sheets import find_sheet_name, read_sheet
from nnsim.io.tabular.text import read_text
from nnsim.io.tabular.two_sources import pair_sources
from nnsim.io.tabular.workbook import SIGNATURES, Workbook
from nnsim.io.weights import is_written_network, no_samples

HEAD = 65_536
_MAX_BYTES = 32 * MAX_CELLS
# A table may have "T = 25" among its titles, so one plain assignment does not make MATLAB text.
_MATLAB = re.compile(
    r"""(?:^|[;,>])[ \t]*(?:[A-Za-z]\w*\ *=\s*[\[【]  # a matrix
    |[PTWptw]\ *=\ *(?:\(|\.\.\.|[-+.\w*/]+(?:\(|\ *:)))  # a call or a range
    |\A(?:\s*\w+\ *=[^;,=\n\t]+[;,]?)++\s*\Z  # nothing but assignments""",
    re.MULTILINE | re.VERBOSE,
)


class Opened:
    """It holds the text of a table, a workbook, or matrices."""

    def __init__(self, source: Path | str, seed: int = 0, encoding: str = AUTO) -> None:
        """A `str` is the text itself. `seed` is for the random numbers of MATLAB text."""
        self._source, self._seed = source, seed
        self._open(encoding)

    def _open(self, encoding: str) -> None:
        self.contents: Lines | Workbook | Matrices | DecodingError
        try:
            if isinstance(self._source, Path):
                self.contents = _read_contents(self._source, self._seed, None if encoding == AUTO else encoding)
            else:
                self.contents = _of_text(Lines.of(self._source), self._seed)
        except DecodingError as error:  # `table` raises it, unless it is given another encoding
            self.contents = error
        self._encoding = encoding
        self._last: tuple[object, Table] | None = None

    def table(
        self, choice: Columns, teacher: bool = True, known: Collection[str] = (), input_names: Collection[str] = ()
    ) -> Table:
        """`known` words are data, never names. `input_names` are a trained network's, which a sparse format may omit.

        With a `teacher`, a table that may have its samples in columns, or its targets in another sheet, raises
        AmbiguousInputError.
        """
        if choice.encoding != self._encoding:
            self._open(choice.encoding)
        given = choice.given()
        is_paired = "target_file" in given or "target_sheet" in given
        if isinstance(self.contents, Matrices) and not is_paired:
            choice.refuse("sheet", "header")
            return self.contents.table(choice, teacher)
        options = {name: value for name, value in given.items() if name not in ("inputs", "targets", "missing")}
        key = options, is_paired and teacher, tuple(input_names)
        if self._last is None or self._last[0] != key:
            self._last = None  # its memory is free for the next
            table = self._read_pair(choice, teacher) if is_paired else self._read(choice, known, input_names)
            table.orientation = table.orientation or given.get("orientation", "")
            self._last = key, table
        table = self._last[1]
        if teacher and not is_paired and not given.keys() & {"sheet", "targets"}:
            self._ask_about_target_sheet(choice, table)
        may_ask = teacher and not is_paired and "orientation" not in given and given.get("header") is not True
        if may_ask and (question := find_orientation_question(table)):
            raise question
        return table

    @property
    def is_text_file(self) -> bool:
        return isinstance(self._source, Path) and isinstance(self.contents, Lines | DecodingError)

    def extract_network(self, table: Table, choice: Columns) -> GivenNetwork:
        """Return the network that is given beside the table's variables. Choosing the variables leaves it out."""
        if not isinstance(self.contents, Matrices) or "variables" in choice.given():
            return GivenNetwork()
        return extract_network(self.contents, table.variables, self.contents.script)

    def parts(self) -> dict[str, str]:
        """The names of its sheets or variables, by their titles."""
        if isinstance(self.contents, Matrices):
            return {f"{name} ({size})": name for name, size in self.contents.sizes().items()}
        return {name: name for name in self.contents.sheet_names} if isinstance(self.contents, Workbook) else {}

    def _read(
        self,
        choice: Columns,
        known: Collection[str] = (),
        input_names: Collection[str] = (),
        *,
        skipped_sheet: str = "",
        has_decimal_comma: bool = False,
    ) -> Table:
        """Read this source alone. `skipped_sheet` is never the default sheet."""
        contents, given = self.contents, choice.given()
        header, transpose = given.get("header"), choice.orientation == COLUMNS
        if isinstance(contents, DecodingError):
            raise contents
        if "sheet" in given and not isinstance(contents, Workbook):
            raise _create_sheet_error()
        if isinstance(contents, Matrices):
            return contents.table(choice, teacher=False)
        choice.refuse("variables")
        if isinstance(contents, Workbook):
            names = [name for name in contents.sheet_names if name != skipped_sheet]
            names = [find_sheet_name(contents.sheet_names, choice.sheet)] if "sheet" in given else names
            return read_sheet(contents, names, known, header, transpose)
        if table := _read_declared_format(contents, input_names):
            if transpose or header is False:
                choice.refuse("orientation" if transpose else "header")
            return table
        table = None if transpose or header is not None else read_counted(contents, known)
        return table or read_text(contents, known, header, transpose, has_decimal_comma=has_decimal_comma)

    def _ask_about_target_sheet(self, choice: Columns, table: Table) -> None:
        """Raise AmbiguousInputError if a sheet is named like a target and has as many samples as the default sheet."""
        for name in table.sheets:
            if name.upper() != "T" and not is_named_like(name, "target"):
                continue
            try:
                self._read_pair(replace(choice, target_sheet=name), teacher=False)
            except InputError:
                continue
            raise AmbiguousInputError(
                tr("Are the targets in the sheet {name}?", name=quoted(name)),
                [
                    Answer(tr("targets from {name}", name=quoted(name)), "target_sheet", name),
                    Answer(tr("{name} alone", name=quoted(table.sheet)), "sheet", table.sheet),
                ],
            )

    def _read_pair(self, choice: Columns, teacher: bool) -> Table:
        given = choice.given()
        target, target_name, target_sheet = self, "", ""
        if "target_file" in given:
            path = expanded(choice.target_file)
            with in_file(path):
                target, target_name = Opened(path, self._seed, choice.encoding), path.name
        if "target_sheet" in given:
            if not isinstance(target.contents, Workbook):
                raise InputError(tr("{place}: {cause}", place="target_sheet", cause=_create_sheet_error()))
            target_sheet = find_sheet_name(target.contents.sheet_names, choice.target_sheet)
            target_name = target_name or tr("sheet {name}", name=quoted(target_sheet))
        input_choice = Columns(sheet=choice.sheet)
        target_choice = Columns(sheet=choice.target_sheet)

        # Each of `variables` belongs to the first source that has it.
        names = list(given.get("variables", ()))
        if isinstance(target.contents, Matrices):
            own_names = self.contents.names if isinstance(self.contents, Matrices) else ()
            target_names = [name for name in names if name in target.contents.names and name not in own_names]
            names = [name for name in names if name not in target_names]
            with in_file(target_name):
                target_choice = Columns(variables=tuple(target.contents.choose_targets(target_names)))
        if isinstance(self.contents, Matrices):
            names = self.contents.choose_inputs(names)
        if names:
            input_choice = replace(input_choice, variables=tuple(names))

        @cache
        def read_inputs(orientation: str | None, header: bool | None) -> Table:
            options = Columns.of(input_choice.given() | {"orientation": orientation, "header": header})
            return self._read(options, skipped_sheet=target_sheet if target is self else "")

        def read_targets(orientation: str | None, header: bool | None) -> Table:
            options = Columns.of(target_choice.given() | {"orientation": orientation, "header": header})
            with in_file(target_name):
                return target._read(options, has_decimal_comma=inputs.decimal == "," and inputs.orientation != COLUMNS)

        orientation, header = given.get("orientation"), given.get("header")
        inputs = read_inputs(orientation, header)
        if target is self and inputs.sheet == target_sheet:
            raise InputError(tr("sheet and target_sheet are both {name}.", name=quoted(target_sheet)))
        return pair_sources(read_inputs, read_targets, target_name, orientation, header, may_ask=teacher)


def _create_sheet_error() -> InputError:
    return InputError(tr("This is no workbook, so it has no sheets to choose from."))


def _read_declared_format(lines: Lines, input_names: Collection[str]) -> Table | None:
    if is_arff(lines):
        return read_arff(lines)
    return read_libsvm(lines, input_names) if is_libsvm(lines) else read_orange(lines)


def script_of(text: str, seed: int = 0) -> matlab.Script | None:
    """The text as MATLAB statements, unless it is more likely a table."""
    return script if _looks_like_script(text) and (script := matlab.Script(text, seed=seed)).variables else None


def _looks_like_script(text: str) -> bool:
    return bool(_MATLAB.search(ascii_marks(text[:HEAD]).replace("\r", "\n")))


def matrices_of(script: matlab.Script) -> Matrices:
    return Matrices(list(script.variables), cache(script.value), remarks=script.remarks, script=script)


def _of_text(lines: Lines, seed: int, is_script: bool = False) -> Lines | Matrices:
    if is_written_network(lines.head, lines.text):
        raise no_samples()
    if not is_script and (not _looks_like_script(lines.head) or is_arff(lines)):
        return lines
    script = matlab.Script(lines.text(), seed=seed)
    return matrices_of(script) if is_script or script.variables else lines


def _read_contents(path: Path, seed: int, encoding: str | None) -> Lines | Workbook | Matrices:
    if path.stat().st_size > _MAX_BYTES:
        raise InputError(tr("The file is over the limit of {limit:,} bytes.", limit=_MAX_BYTES))
    if holds_variables(path):
        arrays, unread = read_variables(path)
        if is_export(arrays):
            raise no_samples()
        return Matrices(list(arrays), arrays.__getitem__, unread)
    with path.open("rb") as file:
        signature = file.read(8)
    # By content, since instruments often write plain text under the name .xls.
    if signature.startswith(SIGNATURES):
        return Workbook(path.read_bytes())
    return _of_text(decode_lines(path, encoding), seed, is_script=path.suffix.lower() == ".m")
