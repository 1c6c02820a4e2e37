import subprocess
import sys

import numpy as np
import pytest
from case_files import read_data

from nnsim.core.errors import InputError
from nnsim.core.resources import RESOURCES
from nnsim.data.generators import Generator


def sampled(formula, **settings):
    return Generator("formula", formula=formula, **{"noise": 0} | settings).data(0)


@pytest.mark.parametrize("name", ["circles", "moons", "spirals"])
def test_two_classes_take_turns_and_lie_apart(name):
    data = Generator(name, samples=201, noise=0).data(0)
    assert data.T.tolist() == [[0, 1] * 100 + [0]]
    assert 0.8 < np.abs(data.P).max() < 1.1
    assert np.array_equal(data.P, data.P.round(4))
    assert np.linalg.norm(data.P[:, ::2, None] - data.P[:, None, 1::2], axis=0).min() > 0.2


@pytest.mark.parametrize("labels", ["AB", "ABCDE"])
def test_blobs_are_named_by_letters(labels):
    data = Generator("blobs", samples=2 * len(labels), classes=len(labels), noise=0).data(0)
    assert "".join(data.sample_labels()) == 2 * labels
    assert np.unique(data.P, axis=1).shape == (2, len(labels))


@pytest.mark.parametrize(
    ("settings", "noisy", "clean"),
    [
        ({"generator": "moons"}, "P", "T"),
        ({"generator": "formula"}, "T", "P"),
        ({"generator": "formula", "formula": "p1^2+p2^2<0.5"}, "P", "T"),
    ],
)
def test_noise_follows_the_seed_and_is_noted(settings, noisy, clean):
    generator = Generator(samples=5000, noise=0.2, **settings)
    data, plain = generator.data(1), Generator(samples=5000, noise=0, **settings).data(1)
    assert np.std(getattr(data, noisy) - getattr(plain, noisy)) == pytest.approx(0.2, rel=0.05)
    assert np.array_equal(getattr(data, clean), getattr(plain, clean))
    assert np.array_equal(getattr(data, noisy), getattr(generator.data(1), noisy))
    assert not np.array_equal(getattr(data, noisy), getattr(generator.data(2), noisy))
    assert data.notes[0].startswith("Simulated") and f"0.2 on {noisy}" in data.notes[0]


@pytest.mark.parametrize(
    ("formula", "expected"),
    [
        ("p*p/2^p", [[0, 0.5, 1]]),
        ("t = p.*p./2.^p;", [[0, 0.5, 1]]),
        ("p1 >= 1", [[0, 1, 1]]),
        ("7", [[7, 7, 7]]),
        ("[p; -p]", [[0, 1, 2], [0, -1, -2]]),
    ],
)
def test_one_input_lies_on_a_grid(formula, expected):
    data = sampled(formula, samples=3, span="0, 2")
    assert (data.P.tolist(), data.T.tolist()) == ([[0, 1, 2]], expected)


def test_the_highest_number_gives_the_count_of_inputs():
    data = sampled("p1*p3", span=(2, 5))
    assert data.inputs == ("p1", "p2", "p3")
    assert 2 <= data.P.min() < 2.1 and 4.9 < data.P.max() <= 5
    assert np.array_equal(data.T[0], data.P[0] * data.P[2])


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("sqrt(p)", "at p = −1 the result is not a finite real"),
        ("p^0.5 < 1", "not a finite real"),
        ("1/(p+1)", "not a finite real"),
        ("exp(200*p)", "over the limit"),
        ("2*x", "character 3: “x”"),
        ("system(1)", "“system” is a function that nnsim lacks"),
        ("p + p2", "not both"),
        ("p999999999", "over the limit"),
        ("p'", "one column for each sample"),
        ("[]", "one column for each sample"),
        ("sin(p", "unfinished"),
        ("t =", "“t” is neither"),
        ("", "one expression"),
        ("p; p", "one expression"),
    ],
)
def test_refused_formulas(formula, message):
    with pytest.raises(InputError, match=message):
        sampled(formula)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"span": (1, 1)}, "span: .* the lower first"),
        ({"span": "1"}, "span: .*two numbers"),
        ({"samples": 10**8}, "over the limit"),
        ({"generator": "blobs", "samples": 2}, "too few for 3 classes"),
    ],
)
def test_refused_settings(settings, message):
    with pytest.raises(InputError, match=message):
        Generator(**settings).data(0)


def test_auto_is_the_default():
    assert Generator(samples="auto", span=None) == Generator()


def test_lark_is_imported_only_for_a_formula():
    code = "import sys, nnsim.data.generators as g; g.Generator().data(0); sys.exit('lark' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.parametrize(("name", "shape", "target"), [("iris", (4, 150), "species"), ("digits", (64, 1797), "digit")])
def test_shipped_data_keep_every_input(name, shape, target):
    data = read_data(RESOURCES / "examples" / f"{name}.csv")
    assert (data.P.shape, data.targets) == (shape, (target,))
