"""Finding a network among named matrices: W1, b1, W2, … in MATLAB text or in a .mat or .npz file."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import count, takewhile

from nnsim.configuration.given_network import SCALING_NAMES, GivenNetwork
from nnsim.core import matlab
from nnsim.core.arrays import Array, matrix
from nnsim.core.messages import listed, tr
from nnsim.io.tabular.matrices import Matrices
from nnsim.network.activations import ACTIVATIONS

_STEMS = {stem.lower(): stem for stem in ("W", "b", "C", "sigma", "shift", "dilation")}
_WEIGHT_NAME = re.compile(r"([wb]|sigma)|([wb])_?([1-9]\d*)|(c|sigma|shift|dilation)_?(1)", re.IGNORECASE)
_ACTIVATION_NAMES = {name.replace("-", "_"): name for name in ACTIVATIONS if name != "compet"} | {"tanh": "tansig"}
_ACTIVATION_CALL = re.compile(rf"\b({'|'.join(_ACTIVATION_NAMES)}) *\([ (]*(?:dist\()?([WwCc]_?\d*) *[*,]")
_SIZE_FUNCTIONS = ("size", "length", "numel")


def extract_network(
    matrices: Matrices, sample_names: Collection[str], script: matlab.Script | None = None, *, pasted: bool = False
) -> GivenNetwork:
    """Return the network that `matrices` define beside the variables `sample_names`, which hold the samples.

    `script` is the MATLAB text that `matrices` come from, if any. Beside samples, weights that the script trains and
    variables that the samples are computed from are left out, with a note. Text that is `pasted` may also give only
    some arrays of a network, or compute them from the samples in closed form.
    """
    spellings = _match_weight_names([name for name in matrices.names if name not in sample_names])
    ignored = [spelling for found in spellings.values() for spelling in found[1:]]
    names = {name: found[0] for name, found in spellings.items()}
    # With two full layers it is a network, even if T is computed from it. Scalars may be frequencies and amplitudes.
    is_multilayer = names.keys() >= {"W1", "b1", "W2", "b2"} and names["W1"] in matrices.sizes()
    if script and sample_names and not is_multilayer:
        parameters = _find_dependencies(script, sample_names)
        ignored += [spelling for spelling in names.values() if spelling in parameters]
        names = {name: spelling for name, spelling in names.items() if spelling not in parameters}
    is_trained = bool(script and not pasted and _find_dependencies(script, names.values()) & set(sample_names))
    try:
        values = {} if is_trained else {name: matrices.value(spelling) for name, spelling in names.items()}
    except matlab.Unsupported:
        if not sample_names:
            raise
        values = {}
    network = GivenNetwork(
        _orient_vectors({name: matrix(value, names[name]) for name, value in values.items() if value.dtype.kind != "U"})
    )
    if sample_names and not _is_plausible(network, sample_names, pasted):
        network = GivenNetwork()
    ignored += [spelling for name, spelling in names.items() if name not in network.weights]
    notes = (
        (tr("These variables were not used as initial weights: {names}.", names=listed(ignored)),) if ignored else ()
    )
    if not network.weights:
        return GivenNetwork(notes=notes)
    settings = _find_activations(script.text, len(network.matrix_names)) if script else {}
    if "powers" in matrices.names:
        settings["degree"] = int(matrix(matrices.value("powers"), "powers").sum(axis=1).max())
    scaling = {name: matrix(matrices.value(name), name) for name in SCALING_NAMES if name in matrices.names}
    return replace(network, scaling=scaling, settings=settings, notes=notes)


def has_weight_names(names: Sequence[str]) -> bool:
    return bool(_match_weight_names(names))


def _match_weight_names(names: Sequence[str]) -> dict[str, list[str]]:
    """Return the spellings of each canonical name (w1, W_1 and W are all W1), with the preferred one first."""
    spellings: dict[str, list[str]] = {}
    for name in names:
        if match := _WEIGHT_NAME.fullmatch(name):
            stem, number, *_ = *filter(None, match.groups()), "1"
            spellings.setdefault(_STEMS[stem.lower()] + number, []).append(name)
    # Beside W1, c1 is some constant; and without C1, so is a plain sigma.
    if "W1" in spellings:
        spellings.pop("C1", None)
    if "C1" not in spellings and ("W1" in spellings or spellings.get("sigma1") == ["sigma"]):
        spellings.pop("sigma1", None)
    return {
        name: sorted(found, key=lambda spelling: (not spelling[-1].isdigit(), spelling[0] != name[0]))
        for name, found in spellings.items()
    }


def _is_plausible(network: GivenNetwork, sample_names: Collection[str], pasted: bool) -> bool:
    """Return whether these variables are meant as weights, given that a workspace may hold any b, w or c1."""
    names, layer_count = network.weights.keys(), len(network.matrix_names)
    if pasted:
        return any(name[0] in "Wb" for name in names) or "sigma1" in names
    if not layer_count:
        return False
    return len(names) > 1 or ("W1" in names and set(sample_names) <= set("PpTt"))


def _orient_vectors(weights: dict[str, Array]) -> dict[str, Array]:
    """Transpose each W that is a vector if the sizes of its bias or of the adjacent layers call for it."""
    weights = dict(weights)
    for number in takewhile(lambda number: f"W{number}" in weights, count(1)):
        W, previous, following = (weights.get(f"W{number + shift}") for shift in (0, -1, 1))
        if W is None or 1 not in W.shape:
            continue
        if (bias := weights.get(f"b{number}")) is not None:
            is_transposed = W.shape[1] == bias.size
        elif previous is not None:
            is_transposed = len(W) == len(previous)
        else:
            is_transposed = following is not None and W.shape[1] == following.shape[1]
        weights[f"W{number}"] = W.T if is_transposed else W
    return weights


def _find_activations(text: str, layer_count: int) -> dict[str, object]:
    """Return the setting `activations` if the text applies a known function to each layer, as in logsig(W1*P + b1)."""
    by_layer = {
        int(name[1:].lstrip("_") or 1): _ACTIVATION_NAMES[function] for function, name in _ACTIVATION_CALL.findall(text)
    }
    if by_layer and layer_count > 1:
        by_layer.setdefault(layer_count, "purelin")  # a linear output is usually written without a function
    if not layer_count or not by_layer.keys() >= set(range(1, layer_count + 1)):
        return {}
    return {"activations": tuple(by_layer[number] for number in range(1, layer_count + 1))}


def _find_dependencies(script: matlab.Script, names: Collection[str]) -> set[str]:
    """Return the variables whose values, and not merely sizes, the variables `names` are computed from."""
    required, dependencies = set(names), set[str]()
    for statement, _ in reversed(script.statements):
        words = [token.text for token in statement]
        if "=" in words and required.intersection(words[: (sign := words.index("="))]):
            operands = {
                word for index, word in enumerate(words) if index > sign and words[index - 2] not in _SIZE_FUNCTIONS
            }.intersection(script.variables)
            dependencies |= operands
            required |= operands
    return dependencies
