"""What the gradient rules share: weight decay, the networks that they suit, and the phases of the two passes."""

from dataclasses import dataclass

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.messages import tr
from nnsim.core.numbers import significant
from nnsim.data.noise import estimate_noise, noise_share
from nnsim.network.dense import Dense
from nnsim.network.layer import Formula
from nnsim.network.network import Network
from nnsim.rules.explanation import Phase, Stage, Step
from nnsim.rules.passes import can_chain
from nnsim.rules.problem import Problem
from nnsim.rules.rule import Case
from nnsim.rules.stepwise import Decaying


@dataclass(frozen=True)
class Gradient(Decaying):
    @classmethod
    def suits(cls, network: Network) -> bool:
        # A lone layer of hard limits passes no slope.
        sloped = len(network.layers) > 1 or not network.layers[0].activation.hard
        return super().suits(network) and can_chain(network) and sloped

    @classmethod
    def stalls(cls, plain: Problem, scaled: Problem) -> bool:
        return units_stall(plain) or super().stalls(plain, scaled)

    @staticmethod
    def usual_decay(case: Case, most: float) -> float:
        """The cleaner the targets of a fit, the more closely the weights may follow them."""
        network = case.problem.network
        if case.is_small_table and network.taught and network.input_scaling:
            return _choose_small_table_decay(case.problem, most)
        if case.by_the_book or not network.taught:
            return 0.0
        noise = 1.0 if network.coding else noise_share(*case.problem.data.part("train"))
        return significant(most * min(noise / 0.025, 1), 2)

    def decays(self, network: Network) -> Array:
        """λ for each weight that decays: not a bias, and not a centre or a width, which have no reason to be small."""
        decays = self.decay * network.free
        for view, layer in zip(network.views(decays), network.layers, strict=True):
            view[:, layer.inputs if isinstance(layer, Dense) else 0 :] = 0
        return decays

    def remarks(self, network: Network) -> list[str]:
        words = tr("A hard limit has no slope, so its layer and those before it cannot learn by this rule.")
        return [words] * any(layer.activation.hard for layer in network.layers)


def _choose_small_table_decay(problem: Problem, usual: float) -> float:
    """With no validation set to stop it, only the decay keeps a network from interpolating the noise."""
    if problem.network.coding:
        return 4 * usual
    noise, is_linear = estimate_noise(*problem.data.part("train"))
    # Small weights keep tansig in its linear range. Past a tenth of the sample count, they would all fall to 0.
    return significant(min((7 if is_linear else 1.5) * noise, problem.samples / 10), 2)


def units_stall(problem: Problem) -> bool:
    """Sigmoids are flat far from 0, and small weights cannot give large targets."""
    sizes = [np.abs(problem.Z[:, : problem.network.layers[0].inputs]).max()]
    sizes += [] if problem.network.coding else [np.abs(problem.T).max()]
    return not all(0.1 <= size <= 10 for size in sizes)


def backward(step: Step) -> list[Phase]:
    layers, phases = step.before.layers, []
    for number in reversed(range(len(layers))):
        activation, name = layers[number].activation, f"δ{step.mark(number)}"
        slopes = activation.slopes(step.signals.n[number], step.signals.a[number])
        slope, e, delta = f"f′({step.symbol('n', number)})", step.symbol("e"), step.delta[number]
        numbers: Formula
        if number + 1 < len(layers):
            later = step.mark(number + 1)
            symbols, numbers = f"W{later}ᵀ δ{later}", (layers[number + 1].W.T, "·", step.delta[number + 1])
        else:
            symbols, numbers = e, (step.e,)
        formulas: list[Formula]
        if activation.name == "softmax":
            formulas = [(f"{name} = {e} =", delta, tr("(softmax, on cross-entropy)"))]
        else:
            rule: Formula = (f"{name} = {slope} .* {symbols} =", slopes, ".*", *numbers, "=", delta)
            formulas = [(f"{slope} = {activation.slope}",), rule]
        title = tr("δ, layer {number}", number=number + 1) if len(layers) > 1 else "δ"
        phases.append(Phase(Stage.DELTA, title, formulas, number))
    return phases
