"""The forward and the backward pass through a chain of layers, which every multilayer rule shares."""

from typing import NamedTuple

import numpy as np

from nnsim.core.arrays import Array
from nnsim.core.compiled import part, u
from nnsim.core.vectors import add, adds, aligned, clear, copy, dots, four_rows, mix, padded
from nnsim.network.activations import SOFTMAX, TANSIG, activate, slope
from nnsim.network.dense import Dense
from nnsim.network.network import Network
from nnsim.network.radial import FAR, NARROWEST, Radial
from nnsim.network.wavelet import Wavelet
from nnsim.rules import blocks
from nnsim.rules.problem import Problem
from nnsim.rules.state import State

LAYER = np.dtype(
    [
        ("start", np.int64),  # of its weights
        ("stride", np.int64),
        ("units", np.int64),
        ("width", np.int64),  # the units, padded
        ("source", np.int64),  # the place of what enters it
        ("place", np.int64),
        ("code", np.int64),  # of its activation
        ("slopes", np.int64),  # where in `a` the first unit's ∂n/∂w stand; in a dense layer, they are the source
        ("spacing", np.int64),  # from there to the next unit's
        ("columns", np.int64),  # of its weights, without the padding
    ],
    align=True,
)
FORMS = (Dense, Radial, Wavelet)
DENSE, RADIAL, WAVELET = range(len(FORMS))


class Chain(NamedTuple):
    """n, a and δ hold one sample's numbers: the inputs first, then each layer's from its `place` on."""

    layers: np.ndarray
    """A LAYER for each."""
    form: int
    inputs: int
    """Both of the first layer; the others are dense."""
    outputs: int
    """The last layer's place."""
    weights: Array
    Z: Array
    T: Array
    n: Array
    a: Array
    delta: Array
    e: Array
    blank: Array
    """What `a` holds outside the layers: 1 for a bias, and otherwise 0."""
    error_scale: Array
    change: Array
    """Where a step adds up its changes; zero between steps."""
    free: Array
    """1 for each weight that may move."""
    all_free: bool
    block: blocks.Block
    ahead: blocks.Ahead
    routine: int = 0
    """The address of `blocks.both_passes`; 0 if samples only ever go through one by one."""


def can_chain(network: Network) -> bool:
    return type(network.layers[0]) in FORMS


def chain(problem: Problem, state: State, batch: int = 1) -> Chain:
    network, first = problem.network, problem.network.layers[0]
    table, ones, form = np.zeros(len(network.layers), LAYER), [], FORMS.index(type(first))
    source, place = 0, first.stride
    for number, layer in enumerate(network.layers):
        width, code = padded(layer.units), layer.activation.code
        start, columns = network.starts[number], layer.Wb.shape[1]
        table[number] = start, layer.stride, layer.units, width, source, place, code, source, 0, columns
        ones += [source + layer.inputs] * layer.bias
        source, place = place, place + padded(layer.units + 1)
    if form != DENSE:
        table["slopes"][0], table["spacing"][0] = place, first.stride
    n, delta, blank = (aligned(place) for _ in range(3))
    a = aligned(place + network.starts[1] * (form != DENSE))
    a[ones] = blank[ones] = 1
    ahead = blocks.ahead(batch if form == DENSE and batch == problem.samples else 0, len(state.weights))
    net = Chain(
        table, form, first.inputs, source, state.weights, problem.padded_Z, problem.all_T, n, a, delta,
        aligned(len(network.outputs)), blank, np.array(network.error_scale), aligned(len(state.weights)),
        network.free, network.all_free, blocks.block(place, first.stride), ahead,
    )  # fmt: skip
    many = form == DENSE and max(problem.counts) >= blocks.FEWEST
    return net._replace(routine=blocks.routine_for(net)) if many else net


@part
def own_sums(net: Chain) -> None:
    """n for a first layer that is not dense."""
    layer, inputs = net.layers[0], net.inputs
    stride = layer["stride"]
    for s in range(layer["units"]):
        row, unit = s * stride, u(layer["place"] + s)
        if net.form == WAVELET:
            net.n[unit] /= net.weights[u(row + inputs + 1)]
        else:
            sigma, square = net.weights[u(row + inputs)], 0.0
            for r in range(u(inputs)):
                square += (net.a[r] - net.weights[u(row) + r]) ** 2
            net.n[unit] = np.sqrt(square / (2 * sigma * sigma)) if abs(sigma) > NARROWEST else FAR


@part
def own_slopes(net: Chain) -> None:
    """∂n/∂w for each unit of such a layer."""
    layer, inputs = net.layers[0], net.inputs
    stride, scale = layer["stride"], inputs + (1 if net.form == WAVELET else 0)
    for s in range(layer["units"]):
        at, n, size = u(layer["slopes"] + s * stride), net.n[u(layer["place"] + s)], net.weights[u(s * stride + scale)]
        inverse = 1 / size if abs(size) > NARROWEST else 0.0
        if net.form == WAVELET:
            for r in range(u(scale)):
                net.a[at + r] = net.a[r] * inverse
        else:
            along = inverse * inverse / (2 * n) if n > 0 else 0.0
            for r in range(u(inputs)):
                net.a[at + r] = (net.weights[u(s * stride) + r] - net.a[r]) * along
        net.a[at + u(scale)] = -n * inverse


@part
def forward(net: Chain, q: int) -> float:
    """n, a and e for sample q. Returns its squared error in T's units."""
    n, a = net.n, net.a
    copy(net.Z.shape[1], a, 0, net.Z, q * net.Z.shape[1])
    for number in range(len(net.layers)):
        layer = net.layers[number]
        stride, place = layer["stride"], layer["place"]
        last = layer["start"] + (layer["units"] - 1) * stride
        for s in range(0, layer["width"] if number or net.form != RADIAL else 0, 4):
            rows, at = four_rows(layer["start"] + s * stride, stride, last), u(place + s)
            n[at], n[at + u(1)], n[at + u(2)], n[at + u(3)] = dots(stride, a, layer["source"], net.weights, rows)
        if net.form != DENSE and not number:
            own_sums(net)
        activate(layer["code"], n, a, place, layer["units"], layer["width"])
        # Put back the next layer's bias and padding, which `activate` may have overwritten.
        for s in range(u(place + layer["units"]), u(place + layer["width"]) if number + 1 < len(net.layers) else u(0)):
            a[s] = net.blank[s]
    squares, outputs = 0.0, u(net.outputs)
    for s in range(u(len(net.e))):
        net.e[s] = net.T[u(q), s] - a[outputs + s]
        squares += (net.error_scale[s] * net.e[s]) ** 2
    return squares


@part
def backward(net: Chain, e: Array) -> None:
    """δ = f′(n)·e at the outputs, and δ = f′(n)·Wᵀδ from the next layer in each before."""
    delta, outputs = net.delta, u(net.outputs)
    if net.form != DENSE:
        own_slopes(net)
    for s in range(u(len(e))):
        delta[outputs + s] = e[s]
    for number in range(len(net.layers) - 1, -1, -1):
        layer = net.layers[number]
        place, stride, code = layer["place"], layer["stride"], layer["code"]
        if code == TANSIG:  # known, so that the test is not made for each unit
            for s in range(u(place), u(place + layer["units"])):
                delta[s] *= slope(TANSIG, net.n[s], net.a[s])
        else:
            for s in range(u(place), u(place + layer["units"])):
                delta[s] *= slope(code, net.n[s], net.a[s])
        if number:
            clear(stride, delta, layer["source"])
            fours = layer["units"] // 4 * 4
            for s in range(0, fours, 4):
                mix(stride, delta, layer["source"], delta, place + s, net.weights, layer["start"] + s * stride, stride)
            for s in range(fours, layer["units"]):
                add(stride, delta, layer["source"], delta[u(place + s)], net.weights, layer["start"] + s * stride)


@part
def accumulate(net: Chain, target: Array, gain: float) -> None:
    """target += gain·δ·aᵀ, in every layer."""
    for number in range(len(net.layers)):
        layer = net.layers[number]
        start, stride, place, source = layer["start"], layer["stride"], layer["place"], layer["slopes"]
        fours = 0 if layer["spacing"] else layer["units"] // 4 * 4
        for s in range(0, fours, 4):
            adds(stride, target, start + s * stride, stride, net.delta, place + s, gain, net.a, source)
        for s in range(fours, layer["units"]):
            slopes = source + s * layer["spacing"]
            add(stride, target, start + s * stride, gain * net.delta[u(place + s)], net.a, slopes)


@part
def can_add_in_place(net: Chain, size: int) -> bool:
    """Whether `descend` is done with each weight before it adds to its target, which can then be the weights."""
    return size == 1 or (net.form == DENSE and blocks.FEWEST <= size <= blocks.MOST)


@part
def descend(
    net: Chain, state: State, order: np.ndarray, first: int, size: int, target: Array, gain: float, record: bool
) -> float:
    """Add gain·δ·aᵀ of some samples to `target`. Returns their squared error."""
    if net.routine and size >= blocks.FEWEST:
        return blocks.descend(net, state, order, first, size, target, gain, record)
    squares = 0.0
    for i in range(size):
        q = int(order[u(first + i)])
        squares += forward(net, q)
        backward(net, net.e)
        if record:
            leave(net, net.delta, state, i, q)
        accumulate(net, target, gain)
    return squares


@part
def leave(net: Chain, delta: Array, state: State, i: int, q: int) -> None:
    """Leave the numbers of a step's i-th sample for the explanation."""
    if i < len(state.samples):
        state.samples[i], unit = q, 0
        for number in range(len(net.layers)):
            place = net.layers[number]["place"]
            for s in range(place, place + net.layers[number]["units"]):
                state.n[i, unit], state.a[i, unit], state.delta[i, unit] = net.n[s], net.a[s], delta[s]
                unit += 1
        for s in range(len(net.e)):
            state.e[i, s] = net.e[s]


@part
def measure(net: Chain, first: int, last: int, by_output: Array) -> float:
    later = 0.0
    if first == 0 and net.ahead.samples:
        later, last = blocks.look_ahead(net), blocks.MOST
    return later + errors(net, first, last, False, by_output)[1]


@part
def errors(net: Chain, first: int, last: int, own: bool, by_output: Array) -> tuple[float, float]:
    """If `own`, Σe² in the network's own units, or twice the cross-entropy; and the SSE. `by_output` as in `driver`."""
    total, sse, entropy = 0.0, 0.0, net.layers[-1]["code"] == SOFTMAX
    many = net.routine != 0 and last - first >= blocks.FEWEST
    for start in range(first, last, blocks.MOST if many else 1):
        count = min(blocks.MOST, last - start) if many else 1
        sse += blocks.in_order(net, start, count, False) if many else forward(net, start)
        A, pitch = (net.block.a, padded(count)) if many else (net.a, 1)
        for s in range(len(net.e) if own else 0):
            for i in range(count):
                t, a = net.T[u(start + i), u(s)], A[u((net.outputs + s) * pitch + i)]
                total += -2 * t * np.log(max(a, 1e-300)) if entropy else (t - a) ** 2
        for s in range(len(by_output)):
            for i in range(count):
                by_output[s] += (net.T[u(start + i), u(s)] - A[u((net.outputs + s) * pitch + i)]) ** 2
    return total, sse


@part
def loss(net: Chain, samples: int, decays: Array) -> tuple[float, float]:
    """Twice what is descended, with λΣw², and the SSE."""
    total, sse = errors(net, 0, samples, True, decays[:0])
    for i in range(u(len(decays))):
        total += decays[i] * net.weights[i] ** 2
    return total, sse
