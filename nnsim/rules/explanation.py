"""One recorded step, and the phases and formulas that explain it."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

import numpy as np

from nnsim.core.arrays import Array, Indices
from nnsim.core.messages import listed, tr
from nnsim.network.activations import THRESHOLD
from nnsim.network.layer import SYMBOLS, Formula, Layer
from nnsim.network.network import Network, Signals
from nnsim.network.scaling import Scaling


class Stage(Enum):
    """The part of the network that a phase is about."""

    PRESENT = auto()
    SUM = auto()
    OUTPUT = auto()
    ERROR = auto()
    DELTA = auto()
    SEARCH = auto()
    UPDATE = auto()


@dataclass(frozen=True, eq=False)
class Phase:
    stage: Stage
    title: str
    formulas: list[Formula]
    layer: int = 0


@dataclass(frozen=True, eq=False)
class Step:
    """The numbers that one step used. Matrices have a column for each of `samples`."""

    number: int
    size: int
    """How many samples it took; of a large batch, `samples` has only the first."""
    samples: Indices
    P: Array
    T: Array
    """What the network should give; no rows if nothing says."""
    signals: Signals
    delta: list[Array]
    e: Array
    rate: float
    share: float
    """Of the training samples."""
    memory: dict[str, list[Array]]
    """By the rule's names, a matrix like [W b] for each layer."""
    numbers: Array
    before: Network
    after: Network

    def column_of(self, sample: int | None) -> int:
        """That of a sample, or else the first."""
        return int(np.argmax(self.samples == sample))

    def symbol(self, letter: str, layer: int | None = None) -> str:
        """p for one sample and P for several; with the layer's number if there are several layers."""
        return (letter if self.size == 1 else letter.upper()) + self.mark(layer)

    def mark(self, layer: int | None) -> str:
        return "" if layer is None or len(self.before.layers) == 1 else str(layer + 1)

    @property
    def p(self) -> str:
        """The symbol of the inputs as the weights see them."""
        if self.before.tiling:
            return tr("cells")
        return self.symbol("x") if self.before.terms else self.symbol("p") + "′" * bool(self.before.input_scaling)

    def source(self, layer: int) -> str:
        """The symbol of what enters a layer."""
        return self.symbol("a", layer - 1) if layer else self.p

    def entering(self, layer: int) -> Array:
        return self.signals.a[layer - 1] if layer else self.signals.x

    @property
    def t(self) -> str:
        return self.symbol("p" if self.before.echo else "t") + "′" * bool(self.before.output_scaling)


def column(vector: Array) -> Array:
    return vector[:, None]


def present(step: Step) -> Phase:
    network, numbers = step.before, step.samples + 1
    if step.size == 1:
        which = tr("sample {number}:", number=numbers[0])
    elif np.array_equal(numbers, np.arange(len(numbers)) + numbers[0]):
        which = tr("samples {first} to {last:,}:", first=numbers[0], last=numbers[0] + step.size - 1)
    else:
        which = tr("samples {numbers}:", numbers=listed(numbers, 8))
    formulas: list[Formula] = [(which, f"{step.symbol('p')} =", step.P)]
    formulas += [(f"{step.symbol('t')} =", step.T)] * network.taught
    scalings = [
        ("p", network.input_scaling, network.scaled_inputs(step.P)),
        ("t", network.taught and network.output_scaling, network.scaled_targets(step.T)),
    ]
    for letter, scaling, scaled in scalings:
        if isinstance(scaling, Scaling):
            name = step.symbol(letter)
            formulas.append(
                (f"{name}′ = ({name} −", column(scaling.offset), ") ./", column(scaling.scale), "=", scaled)
            )
    if network.terms:
        terms = "; ".join(network.feature_names[:9]) + "; …" * (len(network.terms) > 9)
        formulas.append((f"{step.p} = [{terms}] =", step.signals.x))
    if network.tiling:
        levels = network.tiling.quantised(network.scaled_inputs(step.P))
        formulas += [(tr("level ="), levels.astype(float) + 1), (f"{step.p} =", step.signals.x + 1.0)]
    return Phase(Stage.PRESENT, tr("Present"), formulas)


def forward(step: Step) -> list[Phase]:
    """Presenting the samples, each layer's sum and output, and the error."""
    phases, layers = [present(step)], step.before.layers
    for number, layer in enumerate(layers):
        n, a, mark = step.signals.n[number], step.signals.a[number], step.mark(number)
        if layer.activation.hard:
            n = np.where(np.abs(n) <= -THRESHOLD, 0.0, n)
        N, A = step.symbol("n", number), step.symbol("a", number)
        symbols, *numbers = layer.working(step.source(number), mark, step.entering(number))
        total: Formula = (f"{N} = {symbols}", *numbers, "=", n)
        output: Formula = (f"{A} = {layer.activation.name}({N}) =", a)
        if len(layers) == 1:
            phases += [Phase(Stage.SUM, tr("Sum"), [total]), Phase(Stage.OUTPUT, tr("Output"), [output])]
        else:
            phases.append(Phase(Stage.OUTPUT, tr("Layer {number}", number=number + 1), [total, output], number))
    if not step.before.corrected:
        return phases
    error = (f"{step.symbol('e')} = {step.t} − {A} =", step.before.scaled_targets(step.T), "−", a, "=", step.e)
    return [*phases, Phase(Stage.ERROR, tr("Error"), [error])]


def updates(
    step: Step, number: int, delta: Array, name: str, extra: Sequence[tuple[str, float, Array]] = ()
) -> list[Formula]:
    """ΔW = η δ aᵀ for one layer, and its bias's likewise.

    Each extra term is its symbols, in which {} stands for the array's name, a factor, and a matrix like [W b].
    """
    old, new = step.before.layers[number], step.after.layers[number]
    mark, total = step.mark(number), "Σ" * (step.size > 1)
    products: list[tuple[str, slice, str, Formula]] = []
    for letter, part in old.columns.items():
        array = SYMBOLS.get(letter, letter) + mark
        if letter in old.derivatives:
            slopes = old.slopes(step.entering(number)[:, 0], step.signals.n[number][:, 0])[:, part]
            factors: Formula = ("·", delta, ".*", slopes) if step.size == 1 else ("· Σ …",)
            products.append((array, part, f"η {total}{name} .* {old.derivatives[letter]}", factors))
        elif letter == "b":
            products.append((array, part, f"η {total}{name}", (f"· {total}".strip(), delta)))
        else:
            entering = step.entering(number).T
            products.append((array, part, f"η {name} {step.source(number)}ᵀ", ("·", delta, "·", entering)))
    formulas: list[Formula] = []
    for array, part, symbols, factors in products:
        for text, factor, Wb in extra:
            if Wb[:, part].any() or "Δ" in text:  # momentum is shown even while it is 0
                symbols, factors = symbols + text.format(array), (*factors, "+", factor, "·", Wb[:, part])
        before, after = old.Wb[:, part], new.Wb[:, part]
        operands: Formula = (step.rate, *factors)
        if not (is_free := old.free[:, part]).all():  # without the mask, the product would not equal the change
            symbols, operands = f"({symbols}) .* mask", ("(", *operands, ")", ".*", is_free.astype(float))
        formulas.append((f"Δ{array} = {symbols} =", *operands, "=", after - before))
        formulas.append(addition(array, before, after, f"Δ{array}"))
    return formulas


def sensitivity(step: Step, number: int) -> str:
    """The symbols of what a layer's δ is multiplied by for its gradient."""
    layer, source = step.before.layers[number], step.source(number)
    if layer.derivatives:
        return f".* [{', '.join(layer.derivatives.values())}]"
    return f"[{source}; 1]ᵀ" if layer.bias else f"{source}ᵀ"


def addition(name: str, old: Array, new: Array, change: str = "Δ") -> Formula:
    return f"{name} ← {name} + {change} =", old, "+", new - old, "=", new


def decaying(layer: Layer) -> Array:
    """Its [W b] with 0 for b, which does not decay."""
    return layer.Wb * (np.arange(layer.Wb.shape[1]) < layer.inputs)


def learning(step: Step, formulas: Sequence[Formula]) -> Phase:
    """The last phase of most rules."""
    return Phase(Stage.UPDATE, tr("Learn"), [*formulas, *held_note(step)])


def held_note(step: Step) -> list[Formula]:
    held = any(layer.marks.any() and not layer.fixed for layer in step.before.layers)
    return [(tr("Cut and frozen weights do not move."),)] * held
