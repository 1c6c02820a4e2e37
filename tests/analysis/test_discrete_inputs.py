import json
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import nnsim
from nnsim.analysis.discrete_inputs import find_factors
from nnsim.cli.commands import main

CASE = Path(__file__).parents[1] / "cases/categorical-inputs.csv"


@pytest.fixture(scope="module")
def run():
    return nnsim.load(CASE, kind="mlp", epochs=30).finish()


def train_linear(tmp_path, columns, target):
    rows = [[*columns, "y"], *zip(*columns.values(), target, strict=True)]
    (path := tmp_path / "data.csv").write_text("\n".join(",".join(map(str, row)) for row in rows))
    return nnsim.load(path, targets=["y"], rule="least-squares").finish().network


def get_category(inputs, column):
    values = {name: value for name, value in inputs.items() if name.startswith(f"{column}=")}
    assert sorted(values.values()) == [0] * (len(values) - 1) + [1]
    return max(values, key=values.get).removeprefix(f"{column}=")


@pytest.mark.parametrize(
    ("bounds", "allowed"),
    [
        ({}, "ABC"),
        ({"catalyst=B": 1}, "B"),
        ({"catalyst=B": 0, "catalyst=A": (0, 0.5)}, "C"),
        ({"catalyst": "C"}, "C"),
        ({"catalyst": ["A", "C"], "catalyst=A": 0}, "C"),
    ],
)
def test_answer_has_one_category(run, bounds, allowed):
    found = nnsim.search(run.network, {"conv": 40}, bounds)
    assert get_category(found.inputs, "catalyst") in allowed
    assert {value for name, value in found.inputs.items() if name != "temp"} == {0, 1}
    assert found.reached
    assert run.network.predict([*found.inputs.values()]).item() == pytest.approx(40, abs=0.05)


@pytest.mark.parametrize(
    ("bounds", "message"),
    [
        ({"catalyst=A": 1, "catalyst=B": 1}, "none of the categories A, B, C"),
        ({"catalyst=A": 0.4}, "none of the categories"),
        ({"catalyst": []}, "none of the categories"),
        ({"catalyst": "D"}, "“D” is not one of A, B, C"),
    ],
)
def test_contradictory_bounds_are_refused(run, bounds, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.search(run.network, {"conv": 40}, bounds)


@pytest.mark.parametrize("bound", ["catalyst=B", "catalyst=B=1"])
def test_command_line(run, tmp_path, bound):
    nnsim.save(run, path := tmp_path / "run.nnsim")
    result = CliRunner().invoke(main, ["search", str(path), "--want", "conv=40", "--bound", bound, "--json"])
    assert get_category(json.loads(result.stdout)["inputs"], "catalyst") == "B"


def test_factors_are_found_from_the_samples(tmp_path):
    random = np.random.default_rng(0)
    a, b, c, d = random.integers(3, size=(4, 80))
    columns = {
        "pH=7": np.clip(random.normal(0.5, 0.5, 80), 0, 1),
        "pH=9": np.clip(random.normal(0.5, 0.5, 80), 0, 1),
        "k=1": np.array(["u=1", "v", "w"])[a],
        "x=on": random.integers(2, size=80),
        "x=off": random.integers(2, size=80),
        **{f"site_{level}": 1 * (b == level) for level in (1, 2)},
        **{name: 1 * (c == level) for level, name in enumerate(["red", "green", "blue"])},
        "count": d,
    }
    factors = find_factors(train_linear(tmp_path, columns, random.normal(size=80)))
    assert {factor.name: factor.levels for factor in factors} == {
        "k=1": ("u=1", "v", "w"),
        "x=on": ("0", "1"),
        "x=off": ("0", "1"),
        "site": ("1", "2", "(other)"),
        "red/green/blue": ("red", "green", "blue"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_maximum_takes_the_best_level_of_every_column(tmp_path, seed):
    random = np.random.default_rng(seed)
    codes, effects, x = random.integers(6, size=(6, 300)), random.normal(size=(6, 6)), random.uniform(0, 9, (2, 300))
    columns = {f"c{index}": np.array(list("uvwxyz"))[row] for index, row in enumerate(codes)} | {"a": x[0], "b": x[1]}
    network = train_linear(tmp_path, columns, np.take_along_axis(effects, codes, 1).sum(axis=0) + 2 * x[0] + x[1])
    found = nnsim.search(network, {"y": "max"}, {"a": (1, 8)}, total=10)
    assert [get_category(found.inputs, f"c{index}") for index in range(6)] == ["uvwxyz"[k] for k in effects.argmax(1)]
    assert [found.inputs["a"], found.inputs["b"]] == pytest.approx([8, 2])


def test_switches():
    P, w = np.array([*product((0, 1), repeat=5)]).T, np.array([3, -1, 7, 2, 5])
    network = nnsim.train(P, w @ P + 0.5, rule="least-squares").network
    nearest = nnsim.search(network, {"t1": 16.9})
    assert (nearest.reached, [*nearest.inputs.values()]) == (False, [1, 1, 1, 1, 1])
    assert [*nnsim.search(network, {"t1": "max"}, total=2).inputs.values()] == [0, 0, 1, 0, 1]
    assert nnsim.search(network, {"t1": 16.9}, {"p2": (0.1, 0.9)}).inputs["p2"] == pytest.approx(0.6, abs=1e-3)
    with pytest.raises(nnsim.InputError, match=r"no choice of the 0/1 inputs.*2\.5"):
        nnsim.search(network, {"t1": "max"}, total=2.5)


def test_total_among_a_category_and_a_continuous_input(run):
    found = nnsim.search(run.network, {"conv": "max"}, {"catalyst": "C"}, total=51, among=["catalyst=C", "temp"])
    assert found.inputs["temp"] == pytest.approx(50)
