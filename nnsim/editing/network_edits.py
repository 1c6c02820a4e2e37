"""Edits that replace the network by one that is given as named matrices."""

from dataclasses import replace

import numpy as np

from nnsim.configuration.given_network import GivenNetwork
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.editing.edits import set_arrays
from nnsim.editing.reconfiguring import SAMPLE_KEYS
from nnsim.editing.succession import inheriting
from nnsim.network.kinds import KINDS
from nnsim.network.layer import CUT
from nnsim.network.wiring import Wiring
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run


def set_network(run: Run, given: GivenNetwork) -> Experiment:
    """Return the experiment with the given network on the same samples.

    Arrays that fit the current network are set in mid-run. A whole network of another shape starts a new run.
    """
    old = run.experiment
    if _is_edit_of_current_network(run, given):
        _check_cut_connections(run, given)
        return replace(set_arrays(run, given.weights), notes=tuple(dict.fromkeys(given.notes + old.notes)))
    excluded = old.chosen | Wiring.declared().keys() | {"scale", "init"}
    if KINDS[old.recipe.kind].layered:  # the given matrices determine the layers
        excluded |= {"hidden"}
    user_settings = {key: value for key, value in run.settings.items() if key not in excluded}
    kept = {key: run.settings[key] for key in SAMPLE_KEYS}
    try:
        new = given.resolve(old.data, kept, user_settings | {"kind": old.recipe.kind})
    except InputError:
        given.check_sizes(len(old.data.P), len(old.data.outputs))
        raise
    chosen = new.chosen | (old.chosen & {*kept, "kind"})
    return inheriting(replace(new, chosen=chosen), old, lesson="")


def _is_edit_of_current_network(run: Run, given: GivenNetwork) -> bool:
    network, names = run.network, given.matrix_names
    if not names:
        return True
    try:
        edited = network.with_weights(given.weights)
    except InputError:
        return False
    current = {"activations": tuple(layer.activation.name for layer in network.layers)}
    if given.scaling or any((run.settings | current)[key] != value for key, value in given.settings.items()):
        return False
    if len(names) < len(network.layers):  # the first layers only, unless they are a whole network for these samples
        return len(given.weights[names[-1]]) != len(network.outputs)
    if network.input_scaling and KINDS[run.experiment.recipe.kind].scales:
        return False
    if len(names) == 1:
        return True
    keeps_fixed_layers = all(
        np.array_equal(before.Wb, after.Wb)
        for before, after in zip(network.layers, edited.layers, strict=True)
        if before.fixed
    )
    return keeps_fixed_layers and given.weights.keys() == network.arrays().keys() and not _find_cut_arrays(run, given)


def _find_cut_arrays(run: Run, given: GivenNetwork) -> list[str]:
    """Return the names of the given arrays that have a nonzero weight on a cut connection."""
    masks = run.network.with_matrices([1.0 * (layer.marks == CUT) for layer in run.network.layers]).arrays()
    return [
        name
        for name, array in given.weights.items()
        if name in masks and masks[name].size == array.size and (masks[name].ravel() * array.ravel()).any()
    ]


def _check_cut_connections(run: Run, given: GivenNetwork) -> None:
    if names := _find_cut_arrays(run, given):
        raise InputError(
            tr("{names}: a cut connection must have the weight 0. Restore the connection first.", names=listed(names))
        )
