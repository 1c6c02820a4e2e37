"""Build a `Table` from the rows of a text or a sheet whose layout is known."""

from collections.abc import Collection, Iterable, Sequence

import numpy as np

from nnsim.core.messages import tr
from nnsim.data.table import BLOCK_ROWS, Block, Table
from nnsim.io.tabular.declarations import apply_declarations, parse_prefixed_names
from nnsim.io.tabular.header_groups import MergedWidths, merge_header_rows
from nnsim.io.tabular.layout import Layout, Row, sample


def build_block(rows: Sequence[Row], width: int, decimal: str) -> Block:
    block = Block(np.array([row.line for row in rows], dtype=np.intp), np.empty((len(rows), width)))
    for column, cells in enumerate(zip(*(row.cells for row in rows), strict=True)):
        block.fill(column, cells, decimal)
    return block


def build_table(layout: Layout, blocks: Iterable[Block], max_row_count: int, decimal: str, unit: str) -> Table:
    declarations = parse_prefixed_names(layout.header.cells) if layout.header else []
    table = Table(layout.width, [each.name for each in declarations] or None, blocks, max_row_count, decimal)
    table.unit = unit
    apply_declarations(table, declarations)
    for column, group in zip(table.columns, layout.groups, strict=False):
        column.group = group
    table.notes.append(
        tr("The column names are from {lines}.", lines=table.cite(layout.header_lines))
        if layout.header
        else tr("No header was found, so the data starts at {lines}.", lines=table.cite(table.lines[:1]))
    )
    if decimal == ",":
        table.notes.append(tr("Commas in numbers were read as decimal marks."))
    return table


def build_table_from_rows(
    rows: list[Row], decimal: str, unit: str, known: Collection[str], header: bool | None, merged_widths: MergedWidths
) -> Table:
    """Find the layout of `rows`, which have one width and are not blank, and build their table."""
    layout = Layout(sample(rows), known=known, header=header)
    if header is not False:
        merge_header_rows(layout, merged_widths)
    footer = layout.footer(reversed(rows))
    body = rows[rows.index(layout.body[0]) : len(rows) - len(footer)]
    blocks = (
        build_block(body[first : first + BLOCK_ROWS], layout.width, decimal)
        for first in range(0, len(body), BLOCK_ROWS)
    )
    table = build_table(layout, blocks, len(body), decimal, unit)
    preamble_end = max((row.line for row in rows[: rows.index(body[0])]), default=0)
    table.blank_lines = np.setdiff1d(np.arange(preamble_end + 1, table.lines[-1]), table.lines).tolist()
    below_header = layout.header.line + 1 if layout.header else table.lines[0]
    table.idle_lines = np.setdiff1d(np.arange(below_header, rows[-1].line + 1), table.lines).tolist()
    table.note_passed_over(row.line for row in [*layout.above, *footer])
    return table
