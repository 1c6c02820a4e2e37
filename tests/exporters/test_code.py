"""Each code export, run by its real consumer."""

import json
import runpy
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import onnx
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnsim
from nnsim.exporters import FORMATS
from nnsim.network.activations import GENERAL
from nnsim.network.kinds import KINDS

random = np.random.default_rng(0)
UNITS = np.array([[100], [1], [0.01]])
P, FRESH = UNITS * (3 + random.normal(size=(3, 60))), UNITS * (3 + 1.5 * random.normal(size=(3, 40)))
FIT = np.vstack([500 + P[0] * P[1], np.sin(P[1])])
ODD = ["=1+1", "*/ /* ??/", "<b>'\"\\", "a\nb %{", "是"]
WORDS, TWO = np.array(ODD)[np.arange(60) % 5], np.where(P[1] > 3, 8, 2.5)
CASES = {
    "perceptron": {"T": TWO},
    "adaline": {"T": FIT, "degree": 3, "cut": "W1(:,2)"},
    "madaline": {"T": TWO},
    "mlp": {"T": WORDS},
    "mlp_all": {"T": FIT, "activations": GENERAL[-2::-1][:6], "bias": [True, False] * 3, "hidden": [4] * 5},
    "mlp_relu": {"T": TWO, "activations": "relu,satlin", "hidden": 4, "cut": "W1(:,2)"},
    "mlp_hard": {"T": TWO, "activations": "hardlims,hardlim,tansig", "hidden": "5,4", "rule": "annealing"},
    "rbf": {"T": FIT},
    "rbf_grown": {"T": WORDS, "rule": "orthogonal-least-squares", "epochs": 3},
    "wavelet": {"T": FIT},
    "wavelet_hat": {"T": TWO, "activations": "mexican-hat,logsig"},
    "cmac": {"T": FIT},
    "cmac_hashed": {"T": WORDS, "cells": 500},
    "knn": {"T": FIT, "neighbors": 3},
    "knn_condensed": {"T": WORDS, "condense": True},
    "competitive": {},
    "som": {},
    "lvq": {"T": WORDS},
    "associator": {"T": FIT},
    "associator_axes": {"rule": "oja"},
}
NETWORKS = {}
# Each non-finite value in each input, between finite samples.
MIXED = FRESH[:, :19].copy()
MIXED[np.arange(9) % 3, np.arange(1, 19, 2)] = np.repeat([np.nan, np.inf, -np.inf], 3)


def onnx_session(path):
    return pytest.importorskip("onnxruntime").InferenceSession(path)


def network(case):
    if case not in NETWORKS:
        NETWORKS[case] = nnsim.train(P, kind=case.split("_")[0], **{"epochs": 5} | CASES[case]).network
        NETWORKS[case].__dict__["inputs"] = tuple(ODD[1:4])
    return NETWORKS[case]


def check(case, A, labels, single=False):
    expected = network(case).predict(FRESH)
    tolerance = (2e-3 if single else 1e-9) * max(np.abs(expected).max(), 1)
    assert_allclose(np.reshape(A, expected.shape), expected, rtol=0, atol=tolerance, err_msg=case)
    if network(case).has_classes:
        assert list(map(same_form, labels)) == list(map(same_form, network(case).classify(FRESH).tolist())), case


def same_form(label):
    return str(label).removesuffix(".0")


def needs(program):
    return pytest.mark.skipif(not shutil.which(program), reason=f"{program} is not installed")


def output(*command, cwd):
    done = subprocess.run(command, cwd=cwd, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_every_kind_is_tried_or_says_why_not(tmp_path):
    for kind in KINDS.keys() - CASES.keys():
        with pytest.raises(nnsim.InputError, match=r"no forward pass.*\.json"):
            nnsim.export(nnsim.train([[1], [-1]], kind=kind, epochs=1).network, tmp_path / "net.c")
    assert not list(tmp_path.iterdir())


def test_python(tmp_path):
    for case in CASES:
        nnsim.export(network(case), tmp_path / f"{case}.py")
    code = f"""
import json, sys
for module in map(__import__, {list(CASES)}):
    labels = module.classify({FRESH.tolist()}).tolist() if hasattr(module, "classify") else []
    print(json.dumps([module.predict({FRESH.tolist()}).tolist(), labels]))
    assert module.INPUTS == {ODD[1:4]} and module.predict([1, 2, 3]).shape[1] == 1
assert "nnsim" not in sys.modules"""
    for case, line in zip(
        CASES, output(sys.executable, "-W", "error", "-c", code, cwd=tmp_path).splitlines(), strict=True
    ):
        check(case, *json.loads(line))


@needs("octave-cli")
def test_octave(tmp_path):
    np.savetxt(tmp_path / "P.txt", FRESH)
    script = "P = load('P.txt');"
    for case in CASES:
        nnsim.export(network(case), tmp_path / f"{case}.m")
        results = "[A, labels]" if network(case).has_classes else "labels = []; A"
        script += f"{results} = {case}(P); printf('%.17g ', A'); printf('\\n%s\\n', jsonencode(labels));"
    lines = output("octave-cli", "--norc", "--eval", script, cwd=tmp_path).splitlines()
    for case, numbers, labels in zip(CASES, lines[::2], lines[1::2], strict=True):
        check(case, np.array(numbers.split(), float), json.loads(labels))


@needs("gcc")
@pytest.mark.parametrize("real", ["double", "float"])
def test_c(tmp_path, real):
    rows = ",".join(f"{{{','.join(map(repr, row))}}}" for row in FRESH.T.tolist())
    main = "#include <stdio.h>\n" + "".join(f'#include "{case}.h"\n' for case in CASES)
    main += f"int main(void) {{ static const {real} P[40][3] = {{{rows}}}; {real} a[99];\n"
    for case in CASES:
        nnsim.export(network(case), tmp_path / f"{case}.c", single=real == "float")
        label = f"{case}_classes[{case}_classify(P[q])]" if network(case).has_classes else '""'
        main += f"for (int q = 0; q < 40; q++) {{ {case}(P[q], a);\n"
        main += f'for (int s = 0; s < {case.upper()}_OUTPUTS; s++) printf("%.17g ", (double)a[s]);\n'
        main += f'printf("|%s|", {label}); }}\n'
    (tmp_path / "main.c").write_text(main + "}\n")
    flags = "-std=c99 -pedantic -Wall -Wextra -Werror -Wshadow -Wdouble-promotion -O2"
    output("gcc", *flags.split(), "main.c", *(f"{case}.c" for case in CASES), "-lm", "-o", "main", cwd=tmp_path)
    cells = np.array(output(tmp_path / "main", cwd=tmp_path).split("|")[:-1]).reshape(len(CASES), 40, 2)
    for case, (numbers, labels) in zip(CASES, cells.transpose(0, 2, 1), strict=True):
        check(case, np.array([row.split() for row in numbers], float).T, labels, single=real == "float")


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_onnx(tmp_path, case, single):
    nnsim.export(network(case), path := tmp_path / "net.onnx", single=single)
    onnx.checker.check_model(path, full_check=True)
    session = onnx_session(path)
    A, *labels = session.run(None, {"P": FRESH.T.astype(np.float32 if single else np.float64)})
    check(case, A.T, labels and labels[0], single)
    assert json.loads(session.get_modelmeta().custom_metadata_map["inputs"]) == ODD[1:4]


def check_non_finite_samples(case, A, labels, single):
    """A has a row for each column of MIXED."""
    expected = network(case).predict(MIXED[:, ::2]).T
    assert np.isnan(A[1::2]).all(), case
    assert_allclose(A[::2], expected, atol=(2e-3 if single else 1e-9) * max(np.abs(expected).max(), 1), err_msg=case)
    if network(case).has_classes:
        assert set(labels[1::2]) == {"NaN"}, case
        assert list(map(same_form, labels[::2])) == list(map(same_form, network(case).classify(MIXED[:, ::2])))


@needs("gcc")
@pytest.mark.parametrize("real", ["double", "float"])
def test_c_returns_nan_for_non_finite_inputs(tmp_path, real):
    MIXED.T.astype(np.float32 if real == "float" else np.float64).tofile(tmp_path / "P.bin")
    main = "#include <stdio.h>\n" + "".join(f'#include "{case}.h"\n' for case in CASES)
    main += f'int main(void) {{ {real} P[19][3], a[99]; if (!fread(P, sizeof P, 1, fopen("P.bin", "rb"))) return 1;\n'
    for case in CASES:
        nnsim.export(network(case), tmp_path / f"{case}.c", single=real == "float")
        label = f"{case}_classes[{case}_classify(P[q])]" if network(case).has_classes else '""'
        main += f"for (int q = 0; q < 19; q++) {{ {case}(P[q], a);\n"
        main += f'for (int s = 0; s < {case.upper()}_OUTPUTS; s++) printf("%.17g ", (double)a[s]);\n'
        main += f'printf("|%s|", {label}); }}\n'
    (tmp_path / "main.c").write_text(main + "return mlp_classify(P[1]) != MLP_NO_CLASS; }\n")
    # In trap mode the sanitizer needs no runtime library.
    flags = "-std=c99 -fsanitize=undefined,float-cast-overflow -fsanitize-undefined-trap-on-error"
    output("gcc", *flags.split(), "main.c", *(f"{case}.c" for case in CASES), "-lm", "-o", "main", cwd=tmp_path)
    cells = np.array(output(tmp_path / "main", cwd=tmp_path).split("|")[:-1]).reshape(len(CASES), 19, 2)
    for case, (numbers, labels) in zip(CASES, cells.transpose(0, 2, 1), strict=True):
        check_non_finite_samples(case, np.array([row.split() for row in numbers], float), labels, real == "float")


@pytest.mark.parametrize("single", [False, True])
@pytest.mark.parametrize("case", CASES)
def test_onnx_returns_nan_for_each_non_finite_sample(tmp_path, case, single):
    nnsim.export(network(case), path := tmp_path / "net.onnx", single=single)
    A, *labels = onnx_session(path).run(None, {"P": MIXED.T.astype(np.float32 if single else np.float64)})
    check_non_finite_samples(case, A, labels and labels[0], single)


@pytest.mark.parametrize("case", CASES)
def test_python_raises_for_non_finite_inputs(tmp_path, case):
    nnsim.export(network(case), path := tmp_path / "net.py")
    predict = runpy.run_path(path)["predict"]
    for index in range(1, 19, 2):
        with pytest.raises(ValueError, match="NaN or infinity"):
            predict(MIXED[:, index - 1 : index + 1])


@needs("octave-cli")
def test_octave_raises_for_non_finite_inputs(tmp_path):
    np.savetxt(tmp_path / "P.txt", MIXED)
    script = "P = load('P.txt');"
    for case in CASES:
        nnsim.export(network(case), tmp_path / f"{case}.m")
        script += f"for q = 2:2:19, try, {case}(P(:, q-1:q)); catch failure, disp(failure.message); end; end;"
    lines = output("octave-cli", "--norc", "--eval", script, cwd=tmp_path).splitlines()
    assert lines == ["P holds NaN or Inf."] * 9 * len(CASES)


@needs("gcc")
def test_relu_export_returns_nan(tmp_path):
    run = nnsim.load(Path(__file__).parents[1] / "cases/relu-export.csv", activations="relu,purelin", epochs=3)
    nnsim.export(run.finish().network, tmp_path / "net.c")
    main = "int main(void) { double p[] = {1, NAN, 3, 4, 5}, a[1]; net(p, a); return !isnan(a[0]); }"
    (tmp_path / "main.c").write_text(f'#include <math.h>\n#include "net.h"\n{main}\n')
    output("gcc", "-O2", "main.c", "net.c", "-lm", "-o", "main", cwd=tmp_path)
    output(tmp_path / "main", cwd=tmp_path)


@pytest.mark.parametrize("single", [False, True])
def test_a_sum_that_is_0_by_hand_fires(tmp_path, single):
    fires = nnsim.start([[1, 0], [1, 0]], [1, 0], weights={"W1": [0.1, 0.7], "b1": [-0.8]}).network
    nnsim.export(fires, tmp_path / "net.onnx", single=single)
    session = onnx_session(tmp_path / "net.onnx")
    assert session.run(None, {"P": np.ones((1, 2), np.float32 if single else np.float64)})[0] == 1


def test_ties_among_many_stored_samples_fall_as_in_predict(tmp_path):
    grid = random.integers(0, 6, (2, 400))
    tied = nnsim.train(grid, random.normal(size=400), neighbors=3, scale="none").network
    nnsim.export(tied, tmp_path / "net.onnx")
    A = onnx_session(tmp_path / "net.onnx").run(None, {"P": grid.T + 0.5})[0]
    assert_allclose(A.T, tied.predict(grid + 0.5))


@pytest.mark.parametrize(
    ("name", "message"), [("my-net.m", "has to be a letter"), ("size.m", "is taken"), ("end.m", "keyword")]
)
def test_a_name_that_no_function_can_have_is_refused(tmp_path, name, message):
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.export(network("adaline"), tmp_path / name)


def test_a_name_may_be_that_of_a_variable_or_of_c_s_library(tmp_path):
    for name in "n1.m", "y1.c":
        nnsim.export(network("adaline"), tmp_path / name)
    assert "void net_y1(" in (tmp_path / "y1.h").read_text("utf-8")


@pytest.mark.parametrize("suffix", FORMATS)
def test_only_an_export_is_replaced_and_none_is_taken_for_samples(tmp_path, suffix):
    (path := tmp_path / f"net{suffix}").write_text("a,b\n1,2\n")
    with pytest.raises(nnsim.InputError, match="would replace"):
        nnsim.export(network("adaline"), path)
    path.unlink()
    for case in CASES:
        nnsim.export(network(case), path)
        with pytest.raises(nnsim.InputError, match="cannot be read" if suffix == ".onnx" else "weights, not samples"):
            nnsim.load(path)


@pytest.mark.parametrize("suffix", [".c", ".onnx"])
@pytest.mark.parametrize(
    ("offsets", "message"), [((1.7e9, 0), "too coarse for “p1”"), ((0, 1.7e9), "“t1” would be off")]
)
def test_single_precision_is_refused_where_it_would_be_wrong(tmp_path, suffix, offsets, message):
    late = nnsim.train(*(offset + np.linspace(0, 600, 60) for offset in offsets), rule="least-squares").network
    with pytest.raises(nnsim.InputError, match=message):
        nnsim.export(late, tmp_path / f"net{suffix}", single=True)


def test_the_python_module_tells_its_range_and_refuses_nan(tmp_path):
    nnsim.export(nnsim.start([1.7e9, 1.7e9 + 600], ["no", "yes"]).network, path := tmp_path / "net.py")
    assert "1700000000 to 1700000600" in path.read_text()
    with pytest.raises(ValueError, match="NaN"):
        runpy.run_path(path)["classify"](np.nan)


def test_a_header_of_the_user_s_own_is_not_replaced(tmp_path):
    for _ in range(2):
        nnsim.export(network("adaline"), tmp_path / "2nd try.c")
    assert "void net2nd_try(const double *p, double *a);" in (tmp_path / "2nd try.h").read_text("utf-8")
    (tmp_path / "board.h").write_text("#define LED 13\n")
    with pytest.raises(nnsim.InputError, match=r"would replace board\.h"):
        nnsim.export(network("adaline"), tmp_path / "board.c")
    assert not (tmp_path / "board.c").exists()


@pytest.mark.parametrize("suffix", [".json", ".csv", ".npz", ".mat"])
@pytest.mark.parametrize("case", CASES)
def test_arrays_come_back_as_starting_weights_on_other_samples(tmp_path, case, suffix):
    nnsim.export(network(case), path := tmp_path / f"net{suffix}")
    T = CASES[case].get("T")
    run = nnsim.start(1.1 * P[:, :30], None if T is None else T[..., :30], weights=path)
    assert run.settings["kind"] == case.split("_")[0]
    (assert_allclose if case == "adaline" else assert_array_equal)(
        run.network.predict(FRESH), network(case).predict(FRESH)
    )
    assert run.step(2).steps or run.stop == "goal"
