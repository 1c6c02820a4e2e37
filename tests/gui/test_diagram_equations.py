"""Recompute each neuron from the text that the diagram draws, as a student with a calculator would."""

import re
from itertools import combinations, product

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QImage, QPainter

import nnsim
from nnsim.editing import edits
from nnsim.gui.panels.diagram import Diagram
from nnsim.gui.panels.diagram.layout import Part
from nnsim.gui.panels.explanation import Explanation
from nnsim.gui.panels.tables.samples import Page
from nnsim.gui.state.desk import Desk, Selection
from nnsim.gui.state.session import Session, Unit
from nnsim.network.network import Weight

NUMBER = re.compile(r"(?:❄ |δ )?(−?\d[\d.]*(?:e[−+]\d+)?)")
ACTIVATION_FUNCTIONS = {
    "hardlim": lambda n: 1.0 * (n >= -1e-9),
    "hardlims": lambda n: 2.0 * (n >= -1e-9) - 1,
    "purelin": lambda n: n,
    "logsig": lambda n: 1 / (1 + np.exp(-n)),
    "tansig": np.tanh,
    "relu": lambda n: np.maximum(n, 0),
    "gaussian": lambda n: np.exp(-(n**2)),
    "softmax": lambda n: np.exp(n) / np.exp(n).sum(),
    "morlet": lambda n: np.cos(1.75 * n) * np.exp(-(n**2) / 2),
    "mexican-hat": lambda n: (1 - n**2) * np.exp(-(n**2) / 2),
}
CASES = [
    ("classes", {"kind": "perceptron"}),
    ("classes", {"kind": "perceptron", "batch": 3, "scale": "range", "pocket": True}),
    ("classes", {"kind": "perceptron", "rule": "hebb"}),
    ("classes", {"kind": "adaline"}),
    ("classes", {"kind": "madaline", "hidden": 3}),
    ("classes", {"kind": "lvq", "hidden": 3}),
    ("classes", {"kind": "knn", "neighbors": 1}),
    ("classes", {"kind": "mlp", "hidden": 2, "activations": "tansig,softmax", "rule": "backprop"}),
    ("regression", {"kind": "adaline", "batch": 1, "order": "shuffled"}),
    ("regression", {"kind": "adaline", "batch": 4, "scale": "standard", "degree": 2}),
    ("regression", {"kind": "adaline", "rule": "least-squares"}),
    ("regression", {"kind": "mlp", "hidden": 2, "rule": "backprop", "batch": 1, "frozen": "b1", "cut": "W2(1,1)"}),
    ("regression", {"kind": "mlp", "hidden": "3,2", "rule": "backprop", "batch": 4, "scale": "range"}),
    ("regression", {"kind": "mlp", "hidden": 5, "rule": "adam", "activations": "relu,purelin", "scale": "standard"}),
    ("regression", {"kind": "mlp", "hidden": 3, "rule": "levenberg-marquardt", "split": "50,50,0", "patience": 2}),
    ("regression", {"kind": "mlp", "hidden": 2, "rule": "annealing"}),
    ("regression", {"kind": "rbf", "hidden": 3}),
    ("regression", {"kind": "rbf", "hidden": 3, "rule": "backprop"}),
    ("regression", {"kind": "rbf", "hidden": 3, "rule": "orthogonal-least-squares"}),
    ("regression", {"kind": "wavelet", "hidden": 3}),
    ("regression", {"kind": "cmac", "levels": 4, "tilings": 2}),
    ("unsupervised", {"kind": "associator"}),
    ("unsupervised", {"kind": "competitive", "hidden": 3}),
    ("unsupervised", {"kind": "som", "hidden": "2,2"}),
    ("unsupervised", {"kind": "associator", "rule": "oja", "hidden": 2}),
    ("unsupervised", {"kind": "associator", "hidden": 1}),
]


class RecordingPainter(QPainter):
    def __init__(self, device):
        super().__init__(device)
        self.texts = []

    def drawText(self, point, text):
        metrics = self.fontMetrics()
        center = point + QPointF(metrics.horizontalAdvance(text) / 2, -metrics.xHeight() / 2)
        self.texts.append((self.transform().map(center), text))


def parse_number(text):
    match = NUMBER.fullmatch(text)
    return float(match[1].replace("−", "-")) if match else 0.0 if text == "✂" else np.nan


class DiagramReader:
    """Paint the saved picture of a session's diagram, and look up its texts by position."""

    def __init__(self, run, parent):
        self.session = Session(run)
        self.desk = Desk(self.session, parent)
        self.desk.worker.stop()
        self.diagram = Diagram(self.desk)

    def paint(self, **selection):
        self.desk.snapshot, self.desk.selection = self.session.snapshot(), Selection(**selection)
        picture, image = self.diagram.picture(), QImage(1, 1, QImage.Format.Format_RGB32)
        with RecordingPainter(image) as painter:
            picture._paint(painter)
        self.drawing = self.diagram.canvas.drawing
        self.texts = [(point + self.drawing.layout.bounds.topLeft(), text) for point, text in painter.texts]
        return [text for _, text in self.texts]

    def read_column(self, part, layer, dx=0, dy=0, prefix=""):
        """Return the number at each spot of the column, or NaN where a symbol is drawn."""
        areas = [spot.area.translated(dx, dy) for spot in self.drawing.layout.spots if spot[:2] == (part, layer)]
        texts = (
            next((text for point, text in self.texts if area.contains(point) and re.match(prefix, text)), "")
            for area in areas
        )
        return np.array([parse_number(text) for text in texts])

    def read_weights(self, layer, row):
        """Return the labels of the edges into a neuron. In a label of two lines, the second is the current value."""
        outlines = [self.drawing.labels[weight] for weight in self.drawing.layout.edges if weight[:2] == (layer, row)]
        lines = sorted(self.texts, key=lambda each: -each[0].y())
        texts = (next(text for point, text in lines if each.containsPoint(point, Qt.OddEvenFill)) for each in outlines)
        return np.array([*map(parse_number, texts)])

    def read_equation(self, pattern):
        matches = (re.fullmatch(rf"{pattern} = \[?([^]a]+)]?", text) for _, text in self.texts)
        return next((np.array([*map(parse_number, match[1].split("; "))]) for match in matches if match), None)


def compute_net_input(layer, Wb, x):
    W, extras = Wb[:, : len(x)], Wb[:, len(x) :]
    match type(layer).__name__:
        case "Winner":
            return -np.linalg.norm(W - x, axis=1)
        case "Radial":
            return np.linalg.norm(W - x, axis=1) / extras[:, 0] / np.sqrt(2)
        case "Wavelet":
            return (W @ x - extras[:, 0]) / extras[:, 1]
    return W @ x + extras.sum(axis=1)


def assert_close(drawn, expected, gain=1):
    """Allow for operands that are rounded to 4 decimals, and for the `gain` by which weights amplify that."""
    np.testing.assert_allclose(drawn, expected, rtol=2e-3, atol=max(2e-3, 1e-4 * gain))


def check_equations(reader, sample=None):
    """Assert every equation whose operands are drawn, and return the names of those equations."""
    texts, checked = reader.paint(sample=sample), set()
    network, layout, flow = reader.desk.snapshot.network, reader.drawing.layout, reader.drawing.flow
    assert not [text for text in texts if re.search(r"[\d.]…|…\d", text)]
    if flow is None:
        return checked
    x = reader.read_column(Part.INPUT, -1)
    assert_close(x, reader.desk.snapshot.data.P[:, flow.sample])
    if scaling := network.input_scaling:
        x, p = reader.read_column(Part.INPUT, -1, dx=layout.raw.x), x
        assert_close(x, (p - scaling.offset) / scaling.scale)
    if network.terms:
        x, p = reader.read_column(Part.TERM, -1), x
        assert_close(x, [np.prod(p[list(term)]) for term in network.terms])
    if network.tiling:
        cells = [spot.row for spot in layout.spots if spot.part is Part.CELL]
        x = np.isin(cells, flow.active) * 1.0
    matrices, derivatives = [], []
    for index, layer in enumerate(network.layers):
        a, used = reader.read_column(Part.OUTPUT, index), layer.used
        Wb = np.zeros((layer.units, len(x) + len(layer.extras) - ("stored" in layer.extras)))
        sources = np.append(network.layers[0].used if index == 1 else np.ones(len(x), bool), [True] * 2)[: Wb.shape[1]]
        if not (used.all() and sources.all()):  # the edges of unused units have no labels
            Wb = layer.Wb[:, : Wb.shape[1]]
        else:
            for row in range(layer.units):
                if not layout.labelled:
                    reader.paint(sample=sample, unit=(index, row))
                Wb[row] = reader.read_weights(index, row)
        if not used.any():
            x = a
            continue
        n, function = compute_net_input(layer, Wb[used], x), ACTIVATION_FUNCTIONS.get(layer.activation.name)
        drawn_n = reader.read_column(Part.SUM, index, dx=43, dy=-9, prefix=r"−?\d")
        if drawn_n.size and not np.isnan(drawn_n).any():
            assert_close(drawn_n[used], n)
            checked.add("n")
        if np.isnan(a).any():
            return checked
        if function is None:
            assert_close(n[a[used].argmax()], n.max())
        elif layer.activation.hard:
            assert ((a == function(n)) | (np.abs(n) < 1e-3)).all()
        else:
            assert_close(a[used], function(n), gain=np.abs(Wb).sum())
            derivatives.append((function(n + 1e-7) - function(n - 1e-7)) / 2e-7)
        checked.add("a")
        matrices.append(Wb[:, : len(x)])
        x = a

    if network.corrected:
        page = Page(reader.desk.snapshot, slice(flow.sample, flow.sample + 1))
        scaling = network.output_scaling
        assert_close(x * scaling.scale + scaling.offset if scaling else x, page.A[:, 0])
    e = reader.read_equation("(?:scaled )?e = [tp]′? − a")
    if e is not None:
        assert_close(e, reader.read_equation("[tp]′?") - x)
        assert_close(e * network.error_scale, page.E[:, 0])
        checked.add("e")
    error = e
    for index in reversed(range(len(network.layers) if len(derivatives) == len(network.layers) else 0)):
        delta = reader.read_column(Part.OUTPUT, index, dy=18, prefix="δ")
        if np.isnan(delta).any():
            break
        is_softmax = network.layers[index].activation.name == "softmax"
        assert_close(delta, error if is_softmax else derivatives[index] * error)
        error = matrices[index].T @ delta
        checked.add("δ")
    return checked


def create_run(task, settings, seed):
    random = np.random.default_rng(seed)
    P = random.uniform(-1, 1, (2, 6)).round(2)
    if "scale" in settings:
        P = 20 * P + 50
    targets = {
        "classes": np.tile(np.eye(3), 2) if "softmax" in settings.get("activations", "") else np.arange(6) % 2,
        "regression": random.uniform(-1, 1, (2, 6)).round(2),
        "unsupervised": None,
    }
    return nnsim.start(P, targets[task], seed=seed, epochs=6, **settings)


@pytest.mark.parametrize("seed", [1, 2])
@pytest.mark.parametrize(
    ("task", "settings"), CASES, ids=lambda each: "-".join(map(str, each.values())) if isinstance(each, dict) else each
)
def test_drawn_numbers_satisfy_the_equations(qapp, task, settings, seed):
    reader, random = DiagramReader(create_run(task, settings, seed), qapp), np.random.default_rng(seed)
    session, checked = reader.session, set()

    def edit_weight():
        weight = Weight(0, 0, int(random.integers(2)))
        session.edit("", lambda run: edits.set_weights(run, {weight: round(random.uniform(-1, 1), 2)}))

    def step_phase():
        session.forward(Unit.PHASE)

    random_moves = [
        step_phase,
        lambda: session.forward(Unit.SAMPLE),
        lambda: session.forward(Unit.EPOCH),
        lambda: session.back(Unit.PHASE),
        lambda: session.back(Unit.SAMPLE),
        edit_weight,
        session.undo,
    ]
    moves = [*[step_phase] * 10, *random.permutation(random_moves * 2), lambda: session.seek(10**6)]
    for move in [*moves, *[lambda: session.back(Unit.PHASE)] * 3]:
        move()
        checked |= check_equations(reader) | check_equations(reader, int(random.integers(6)))
    assert checked >= ({"a", "e", "δ"} if settings.get("rule") in ("backprop", "adam") else {"a"})


def test_ending_with_the_best_weights_draws_those_weights(qapp):
    reader = DiagramReader(nnsim.load("perceptron-xor", pocket=True, epochs=20).finish(), qapp)
    assert reader.desk.snapshot.best_epoch is not None
    assert check_equations(reader, sample=3) == {"n", "a", "e"}


@pytest.mark.parametrize("kind", ["hopfield", "boltzmann"])
def test_ring_draws_the_current_weights(qapp, kind):
    reader = DiagramReader(nnsim.start([[1, -1], [-1, -1], [1, 1]], None, kind=kind), qapp)
    for _ in range(4):
        reader.session.forward(Unit.PHASE)
        reader.paint()
        layer = reader.session.run.network.layers[0]
        for row in range(layer.units - 1):
            assert_close(reader.read_weights(0, row), layer.W[row, row + 1 :])


def test_backprop_by_hand_is_labeled_before_and_after(qapp):
    reader = DiagramReader(nnsim.load("backprop-by-hand"), qapp)
    for _ in range(6):
        reader.session.forward(Unit.PHASE)
    before = {"0.09", "0.4463", "e = t − a = 1.2608", "δ −0.0499", "sample 1, before the update of step 1"}
    assert before <= set(reader.paint())
    reader.session.forward(Unit.PHASE)
    assert {"0.1709", "0.7593", "e = t − a = 0.9478", "sample 1, after step 1"} <= set(reader.paint())
    explanation = Explanation(reader.desk)
    explanation.draw(reader.desk.snapshot)
    assert "before its update" in explanation.caption.text()
    assert "After: With the new weights: a2 = 0.7593\nAfter: e = 0.9478" in explanation.text()


def test_update_of_a_frozen_weight_is_masked_in_its_formula(qapp):
    desk = DiagramReader(nnsim.load("backprop-by-hand", frozen="W2(1,2)").step(), qapp).desk
    explanation = Explanation(desk)
    explanation.draw(desk.snapshot)
    assert ".* mask = ( 0.2 · 1.2608 · [0.3208 0.3682] ) .* [1 0] = [0.0809 0]" in explanation.text()


def test_practice_does_not_draw_the_next_outputs(qapp):
    reader = DiagramReader(nnsim.load("backprop-by-hand").step(), qapp)
    reader.session.practise(True)
    assert "0.7593" not in reader.paint()


def test_solved_cube_has_zero_error(qapp):
    assert "e = t − a = 0" in DiagramReader(nnsim.load("perceptron-cube").finish(), qapp).paint()


def test_error_vector_has_every_element(qapp):
    run = nnsim.load("adaline-association").step()
    reader = DiagramReader(run, qapp)
    reader.paint()
    assert_close(reader.read_equation("e = t − a"), (run.data.T - run.network.predict(run.data.P))[:, 0])


@pytest.mark.parametrize("kind", ["perceptron", "wavelet"])
def test_every_weight_of_a_small_network_has_a_separate_label(qapp, kind):
    random = np.random.default_rng(0)
    for input_count, output_count in [*product([1, 2, 3], repeat=2), *[(4, 2), (7, 1)] * (kind == "perceptron")]:
        P, T = random.normal(size=(input_count, 12)), random.integers(2, size=(output_count, 12))
        run = nnsim.start(P, T, kind=kind, **({"hidden": 3} if kind == "wavelet" else {}))
        reader = DiagramReader(run, qapp)
        reader.paint()
        labels = reader.drawing.labels
        assert len(labels) == sum(layer.Wb.size for layer in run.network.layers)
        assert not any(first.intersects(second) for first, second in combinations(labels.values(), 2))
        for index, layer in enumerate(run.network.layers):
            drawn = [reader.read_weights(index, row) for row in range(layer.units)]
            np.testing.assert_allclose(drawn, layer.Wb, atol=5.1e-5, rtol=0)


@pytest.mark.parametrize(("rule", "has_feedback"), [("hebb", False), ("least-squares", False), ("widrow-hoff", True)])
def test_error_feedback_is_drawn_only_for_rules_that_use_it(qapp, rule, has_feedback):
    texts = DiagramReader(nnsim.load("adaline-association", rule=rule).step(), qapp).paint()
    assert any(text.startswith("e = ") for text in texts) == has_feedback
    assert ("no error feedback" in texts) != has_feedback


def test_tooltip_follows_a_step(open_window):
    user = open_window("backprop-by-hand")
    canvas = user.window.diagram.canvas
    user.qtbot.mouseMove(canvas, canvas.view().map(canvas.plan.edges[Weight(1, 0, 0)].center()).toPoint())
    assert canvas.accessibleDescription() == "W2(1,1) = 0.09"
    user.window.transport.step()
    user.wait()
    assert canvas.accessibleDescription() == "W2(1,1) = 0.1709 (before step 1: 0.09)"
