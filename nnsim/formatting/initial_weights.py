"""Describe where the initial weights of an experiment came from."""

import numpy as np

from nnsim.core.messages import glossed, listed, tr
from nnsim.training.experiment import Experiment
from nnsim.training.initial_weights import redrawn


def describe_given_weights(experiment: Experiment) -> str:
    """Return the text that replaces the `init` setting, or an empty string if `init` produced every initial weight."""
    network, drawn = experiment.network, redrawn(experiment).arrays()
    arrays = {
        f"{name}{number}": array
        for number, layer in enumerate(network.layers, 1)
        if not layer.fixed
        for name, array in layer.arrays().items()
    }
    # The tolerance allows for a project that was saved on another processor.
    given = [name for name, array in arrays.items() if not np.allclose(array, drawn[name], rtol=1e-9, atol=0)]
    if not given:
        return ""
    if len(given) == len(arrays):
        return tr("given weights")
    return tr("given {names}; otherwise {init}", names=listed(given), init=glossed(experiment.training.init))
