"""Choose the readings of an input source and a target source in which their samples correspond."""

from collections.abc import Callable, Iterator
from contextlib import suppress

from nnsim.core.errors import InputError
from nnsim.data.dataset import COLUMNS, ROWS
from nnsim.data.table import Table
from nnsim.io.tabular.orientation import find_orientation_question
from nnsim.io.tabular.pairing import TargetSource, create_count_error, join_tables, match_rows

TableReader = Callable[[str | None, bool | None], Table]
"""Reads a source with this orientation and header. None stands for the source's default."""

_MAX_NAME_COLUMNS = 2


def pair_sources(
    read_inputs: TableReader,
    read_targets: TableReader,
    target_name: str,
    orientation: str | None,
    header: bool | None,
    may_ask: bool,
) -> Table:
    """`orientation` is that of the inputs, and the targets take the one whose sample count matches."""
    inputs, targets = read_inputs(orientation, header), read_targets(None, header)
    question = None if orientation or inputs.variables else find_orientation_question(inputs)

    def generate_target_readings(inputs: Table) -> Iterator[Table]:
        sample_count = len(inputs.lines) + len(inputs.blank_lines)
        orientations = [_get_orientation(targets)]
        if len(inputs.lines) - 1 <= len(targets.columns) <= sample_count + _MAX_NAME_COLUMNS:
            orientations = [_get_orientation(inputs), _get_opposite_orientation(inputs)]
        for each in orientations:
            with suppress(InputError):  # the source cannot be read that way
                yield (table := targets if each == _get_orientation(targets) else read_targets(each, header))
                if header is None and not table.variables and _has_misjudged_header(table, inputs):
                    yield read_targets(each, inputs.has_header)

    def join_matching(inputs: Table) -> Table | None:
        for table in generate_target_readings(inputs):
            if (rows := match_rows(inputs, table)) is not None:
                return join_tables(inputs, TargetSource(table, target_name), rows)
        return None

    joined, transposed = join_matching(inputs), None
    # A count that matches by chance must not transpose an ordinary table.
    is_plausible = inputs.variables or question or not inputs.has_header
    is_plausible = is_plausible and (
        len(inputs.columns) > len(inputs.lines) or len(targets.columns) == len(inputs.columns) or inputs.variables
    )
    if not orientation and is_plausible and (joined is None or question):
        with suppress(InputError):
            transposed = read_inputs(_get_opposite_orientation(inputs), header)
    alternative = join_matching(transposed) if transposed else None
    if joined and alternative and question and may_ask:
        raise question
    if table := joined or alternative:
        return table
    if transposed and len(transposed.lines) > len(inputs.lines):  # cite the likelier counts
        inputs = transposed
    if len(targets.columns) > len(targets.lines):
        with suppress(InputError):
            targets = read_targets(_get_opposite_orientation(targets), header)
    raise create_count_error(inputs, TargetSource(targets, target_name))


def _get_orientation(table: Table) -> str:
    return table.orientation or ROWS


def _get_opposite_orientation(table: Table) -> str:
    return ROWS if table.orientation == COLUMNS else COLUMNS


def _has_misjudged_header(targets: Table, inputs: Table) -> bool:
    """Return whether a first row that one column cannot reveal is explained by the layout of `inputs`."""
    if targets.has_header:  # a label that occurs once resembles a name
        return not inputs.has_header and not inputs.variables and all(c.words is not None for c in targets.columns)
    # pandas names the columns of an array 0, 1, 2, …
    counts_columns = targets.numbers[0].tolist() == list(range(len(targets.columns)))
    return counts_columns and inputs.has_header and inputs.columns[-1].name.isdecimal()
