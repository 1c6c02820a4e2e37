"""Draw the initial weights of an experiment."""

from dataclasses import replace

from nnsim.network.network import Network
from nnsim.network.starts import drawn
from nnsim.rules import RULES
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.settings import Training


def redrawn(experiment: Experiment) -> Network:
    return draw_initial_weights(replace(experiment.problem, network=experiment.network), experiment.training)


def draw_initial_weights(problem: Problem, training: Training) -> Network:
    network = drawn(problem.network, training.init, training.seed, lambda: problem.data.part("train"))
    rule = RULES[training.rule]
    if rule.last_only and rule.afresh and len(network.layers) > 1:  # `init` is for the layers that it does not train
        network.layers[-1].Wb[:] = 0
    return network
