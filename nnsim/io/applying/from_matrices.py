"""The inputs of a trained network, found among named matrices: which ones fit it, and which way round."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import size_text
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.dataset import COLUMNS, ROWS, numbered
from nnsim.io.applying.from_table import Inputs, inputs_from_table
from nnsim.io.choosing import Columns
from nnsim.io.tabular.matrices import INPUTS, TARGETS, Matrices, way_in_words

_LIKE_P = re.compile(r"p(?:n|new|test|train|[_\d].*)?", re.IGNORECASE)
_LIKE_T = re.compile(r"[ty]_?(?:n|new|test|val\w*|\d+)|(?:test|val)_?[ty]|.*(?:target|output|label).*", re.IGNORECASE)


class Trained(NamedTuple):
    """How the training samples were laid out."""

    orientation: str = ""
    width: int = 0
    """The inputs and the targets together."""
    tabular: bool = False


def inputs_from_matrices(matrices: Matrices, names: Sequence[str], choice: Columns, trained: Trained) -> Inputs:
    choice.refuse("sheet", "header")
    given = choice.given()
    if "variables" in given:
        taken = matrices.chosen(choice, teacher=False)
    elif "inputs" in given and set(given["inputs"]) <= set(matrices.names):
        taken = list(given["inputs"])
    else:
        taken = _namesakes(matrices, names) or _fitting(matrices, len(names), trained)
    choice = replace(choice, variables=tuple(taken))
    if len(taken) > 1 or matrices.value(taken[0]).dtype.kind == "U":
        return inputs_from_table(matrices.table(choice, teacher=False), names, given.get("inputs", ()))

    name, value = taken[0], matrices.value(taken[0])
    ways = [given["orientation"]] if "orientation" in given else _ways(name, value, len(names), trained)
    notes = []
    if len(ways) > 1 and value.size > 1:
        ways = [trained.orientation or (COLUMNS if _LIKE_P.fullmatch(name) else ROWS)]
        notes.append(
            tr("The other way round would fit too, but this is how the training samples were laid out.")
            if trained.orientation
            else tr(
                "The other way round would fit too, so this is a guess from its name. The orientation can be chosen."
            )
        )
    P = value.T if ways[:1] == [ROWS] else value
    if ways and len(P) == len(names) and given.get("inputs", (name,)) == (name,):
        notes = [way_in_words(name, value, ways[0]), *notes, *matrices.notes(taken)]
        return Inputs(P, tuple(notes), np.arange(P.shape[1]) + 1, "sample", name, ways[0])
    if name in ("P", "p") and "inputs" not in given:
        sizes = {"name": name, "size": size_text(value), "n": len(names)}
        raise InputError(tr("{name} is {size}, but needs {n} row.", "{name} is {size}, but needs {n} rows.", **sizes))
    table = matrices.table(replace(choice, orientation=ways[0]) if ways else choice, teacher=False)
    table.notes += notes
    return inputs_from_table(table, names, given.get("inputs", ()))._replace(part=name, orientation=table.orientation)


def _namesakes(matrices: Matrices, names: Sequence[str]) -> list[str]:
    """A variable for each input. A name such as x_train says nothing, and a script's p1 is often one sample."""
    stems = list(dict.fromkeys(name.partition("=")[0] for name in names))
    spelt = {name.casefold(): name for name in matrices.names}
    found = [stem if stem in matrices.names else spelt.get(stem.casefold(), "") for stem in stems]
    telling = tuple(stems) != numbered("p", len(stems)) and (len(stems) > 1 or not INPUTS.fullmatch(stems[0]))
    return found if all(found) and telling else []


def _fitting(matrices: Matrices, inputs: int, trained: Trained) -> list[str]:
    if P := matrices.spelt("P"):
        matrices.value(P)  # if a script's P cannot be worked out, no other variable stands in for it
    # A lone number is a sample only under the name of the inputs.
    names = list(dict.fromkeys([P, *matrices.sizes()] if P else matrices.sizes()))
    names = [name for name in names if not (TARGETS.fullmatch(name) or _LIKE_T.fullmatch(name))] or names
    fitting = [name for name in names if _ways(name, matrices.value(name), inputs, trained)]
    if len(fitting) > 1:
        raise InputError(
            tr(
                "Several variables fit the network. Choose (with --variables on the command line) one of: {names}.",
                names=matrices.listed(fitting),
            )
        )
    return fitting or (names if len(names) == 1 else matrices.chosen(Columns(), teacher=False))


def _ways(name: str, value: np.ndarray, inputs: int, trained: Trained) -> list[str]:
    """Those in which a sample is as long as the inputs, or as the inputs and the targets."""
    lengths = dict(zip((COLUMNS, ROWS), value.shape, strict=True))
    alone = [way for way in lengths if lengths[way] == inputs]
    if _LIKE_P.fullmatch(name) or (alone and not trained.tabular):
        return alone
    return [way for way in lengths if lengths[way] in (inputs, trained.width)]
