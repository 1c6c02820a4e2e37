"""Edits made from clipboard text. The readers are imported on first use, so that the window opens sooner."""

import re
from dataclasses import replace

from nnsim.configuration.resolve import wants_targets
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.numbers import number
from nnsim.editing import edits, sample_edits
from nnsim.editing.network_edits import set_network
from nnsim.io.weights import MARK, is_written_network, no_samples
from nnsim.network.network import Weight
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run

_NUMPY_ARRAY = re.compile(r"np\.array\(\[\[([^()]*)\]\]\)")
# The copied text of these kinds lacks settings that the network depends on, and LaTeX has rounded weights.
_INCOMPLETE_COPY = re.compile(r"^[%#] A = .*\b(?:nearest|recall|cells)\(|\A\s*\\\[ [WC]_\{1\} = ", re.MULTILINE)


def pasted(run: Run, text: str) -> Experiment:
    """Return the experiment with the pasted table, or with the pasted P, T and weights, any of which may be absent."""
    from nnsim.io.clipboard import parse_data, parse_variables

    if not text.strip():
        raise InputError(tr("There is no text to paste. Copy P=[…]; T=[…], or the cells of a table."))
    if _is_unreadable_network(text):
        raise no_samples()
    text = _convert_numpy_arrays(text)
    samples, network = variables = parse_variables(text)
    if variables.is_empty or len(samples) == 2:
        lasting = edits.lasting_settings(run.experiment)
        data = parse_data(text, wants_targets(lasting) or len(network.matrix_names) > 1)
        return network.resolve(data, {}, edits.suiting(lasting, data))
    if samples:
        experiment = sample_edits.set_matrices(run, samples.get("P"), samples.get("T"))
        if not network.weights:
            return replace(experiment, notes=(*network.notes, *experiment.notes))
        run = Run(experiment)
    return set_network(run, network)


def names_matrices(text: str) -> bool:
    """Return whether the text sets P, T or weights, or is an exported network."""
    from nnsim.io.given_network import has_weight_names
    from nnsim.io.opened import script_of

    if is_written_network(text) or _is_unreadable_network(text):
        return True
    names = script.variables if (script := script_of(_convert_numpy_arrays(text))) else ()
    return bool({"P", "p", "T", "t"}.intersection(names)) or has_weight_names(names)


def _is_unreadable_network(text: str) -> bool:
    return MARK in text[:200] or bool(_INCOMPLETE_COPY.search(text))


def _convert_numpy_arrays(text: str) -> str:
    """Rewrite each np.array([[1, 2], [3, 4]]) as [1, 2; 3, 4]."""
    return _NUMPY_ARRAY.sub(lambda match: "[" + re.sub(r"\],\s*\[", "; ", match[1]) + "]", text)


def pasted_samples(run: Run, text: str, field: int, sample: int, across: bool) -> Experiment:
    """Cells pasted into the table of samples, whose samples run `across` it or down.

    A table with a header, or one that is too wide for its place, replaces all the samples.
    """
    if cells := _block(text):
        block = cells if across else [list(column) for column in zip(*cells, strict=True)]
        inputs, fields = len(run.data.P), len(run.data.inputs + run.data.targets)
        headed = len(cells) > 1 and field < inputs and not any(map(_is_number, cells[0]))
        whole = (field, sample) == (0, 0) and len(block) > fields
        if not (headed or whole):
            return sample_edits.set_cells(run, field, sample, block)
    return pasted(run, text)


def pasted_weights(run: Run, text: str, corner: Weight) -> Experiment:
    cells = _block(text)
    if not cells:
        return pasted(run, text)
    rows, columns = run.network.layers[corner.layer].Wb.shape
    if corner.row + len(cells) > rows or corner.column + len(cells[0]) > columns:
        raise InputError(
            tr(
                "{rows}×{columns} numbers do not fit from {name} on.",
                rows=len(cells),
                columns=len(cells[0]),
                name=run.network.weight_name(corner),
            )
        )
    values = {
        Weight(corner.layer, row, column): cell
        for row, line in enumerate(cells, corner.row)
        for column, cell in enumerate(line, corner.column)
    }
    return edits.set_weights(run, values)


def _block(text: str) -> list[list[str]]:
    """The text as cells, unless it names the matrices that it is for."""
    from nnsim.io.clipboard import parse_cells

    return [] if names_matrices(text) else parse_cells(text)


def _is_number(cell: str) -> bool:
    try:
        number(cell)
    except InputError:
        return False
    return True
