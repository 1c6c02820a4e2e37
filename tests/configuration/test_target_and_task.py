import numpy as np
import pytest
from case_files import get_finding, load_case
from sklearn.datasets import load_iris

import nnsim

RANDOM = np.random.default_rng(0)
A, B, C = RANDOM.normal(size=(3, 40)).round(3)
CODES, WORDS = np.arange(40) % 3, np.array(["red", "green"] * 20)


@pytest.mark.parametrize(
    ("name", "inputs", "targets", "task"),
    [
        ("label-first.csv", ("width", "depth", "mass"), ("label",), "classify"),
        ("label-first-chinese.csv", ("长度", "重量"), ("类别",), "classify"),
        ("y-first.csv", ("x1", "x2"), ("y",), "fit"),
        ("counts.csv", ("speed", "temp"), ("defects",), "fit"),
        ("sample-id.csv", ("温度", "湿度"), ("类别",), "classify"),
        ("group-number.csv", ("温度", "湿度"), ("类别",), "classify"),
    ],
)
def test_roles_and_task_of_the_cases(name, inputs, targets, task):
    run = load_case(name)
    assert (run.data.inputs, run.data.targets, run.settings["task"]) == (inputs, targets, task)


@pytest.mark.parametrize(
    ("name", "labels"),
    [
        ("class-codes-gap.csv", (1, 2, 3, 5)),
        ("class-codes-signed.csv", (-1, 0, 1)),
        ("labels-with-digits.csv", ("1 day", "2 day")),
        ("one-hot-targets.csv", ("column 3", "column 4", "column 5")),
        ("samples.arff", (10, 20, 30)),
    ],
)
def test_classes_of_the_cases(name, labels):
    assert load_case(name).network.labels == labels


@pytest.mark.parametrize(("name", "shape"), [("one-hot-targets.csv", (2, 3)), ("merged-header.xlsx", (3, 2))])
def test_a_block_of_targets_is_not_fed_as_input(name, shape):
    data = load_case(name).data
    assert (len(data.P), len(data.T)) == shape


def test_the_first_adaline_example_is_regression():
    run = nnsim.train("[1 -1.2]", "[0.5 1]")
    assert (run.settings["kind"], run.settings["task"], run.settings["scale"]) == ("adaline", "fit", "none")
    assert run.network.weights["W1"][0, 0] == pytest.approx(-0.5 / 2.2)


@pytest.mark.parametrize(
    ("T", "settings", "task"),
    [
        ([0, 1], {}, "classify"),
        ([1, -1], {}, "classify"),
        ([1, 2], {}, "fit"),
        ([0.5, 1, 1], {}, "classify"),
        ([1, 2, 2, 3], {}, "fit"),
        ([1, 1, 2, 2, 3, 3], {}, "classify"),
        ([1, 1, 2, 2, 3, 3], {"kind": "adaline"}, "fit"),
        ([10, 20, 30] * 20, {"kind": "adaline"}, "classify"),
        ([*range(5, 16)] * 3, {}, "fit"),
    ],
)
def test_task_of_typed_targets(T, settings, task):
    assert nnsim.start([np.arange(len(T))], T, **settings).settings["task"] == task


def test_class_codes_in_an_array_are_classes():
    X, y = load_iris(return_X_y=True)
    assert nnsim.start(X.T, y).network.labels == (0, 1, 2)


@pytest.mark.parametrize(
    ("name", "task"),
    [("rating", "fit"), ("n_faults", "fit"), ("次数", "fit"), ("Class ID", "classify"), ("result", "classify")],
)
def test_the_name_decides_for_integer_targets(load_table, name, task):
    assert load_table({"a": A, name: CODES}).settings["task"] == task


@pytest.mark.parametrize(
    ("columns", "targets"),
    [
        ({"Y (mm)": A, "a": B, "b": C}, ("Y (mm)",)),
        ({"a": A, "输出": B, "b": C}, ("输出",)),
        ({"class": CODES, "target": B, "b": C}, ("target",)),
        ({"x": A, "y": B, "z": C}, ("z",)),
        ({"label": CODES, "x": A, "y": B, "z": C}, ("label",)),
        ({"x": A, "y": B, "color": WORDS}, ("color",)),
        ({"x": A, "y": B, "yerr": C}, ("y",)),
        ({"y": A, "x": B}, ("y",)),
        ({"x1": A, "y1": B, "y2": C}, ("y1", "y2")),
        ({"color": WORDS, "a": A, "passed": CODES % 2}, ("passed",)),
        ({"level": CODES, "a": A, "b": B}, ("b",)),
        ({"u": WORDS, "v": WORDS[::-1], "b": B}, ("b",)),
    ],
)
def test_target_is_found_without_a_question(load_table, columns, targets):
    assert load_table(columns).data.targets == targets


def test_a_lone_text_column_before_a_quantity_raises_a_question():
    with pytest.raises(nnsim.InputError, match=r"“yield_pct” or “shift”.*--targets yield_pct.*--targets shift"):
        load_case("text-input-first.csv")
    assert load_case("text-input-first.csv", targets="yield_pct").data.inputs == ("shift=day", "shift=night", "temp")
    assert load_case("text-input-first.csv", kind="som").data.targets == ("shift",)


@pytest.mark.parametrize(
    ("columns", "has_header", "option"),
    [
        ({"c": CODES, "a": A, "b": B}, False, "--targets 1"),
        ({"x": A, "y": B, "height": C}, True, "--targets height"),
        ({"label": CODES, "x": A, "y": B}, True, "--targets label"),
        ({"c": WORDS, "p": CODES, "q": CODES[::-1], "r": (CODES + 1) % 3, "s": CODES}, False, "--targets 1"),
    ],
)
def test_conflicting_evidence_raises_a_question_with_the_likelier_answer_first(load_table, columns, has_header, option):
    with pytest.raises(nnsim.InputError, match=f"Pass {option} for"):
        load_table(columns, has_header)


def test_columns_are_chosen_by_ranges(load_table):
    columns = {"a": A, "b": B, "c": C, "d": A * B, "e": B * C}
    data = load_table(columns, inputs="1:2", targets="d:e").data
    assert (data.inputs, data.targets) == (("a", "b"), ("d", "e"))
    with pytest.raises(nnsim.InputError, match="range 3:2"):
        load_table(columns, inputs="3:2")


@pytest.mark.parametrize("name", ["PatientID", "run", "Sample No.", "试验号", "Probe"])
def test_a_row_number_does_not_leak_sorted_classes(load_table, name):
    assert load_table({name: np.arange(40) + 1, "a": A, "class": np.sort(WORDS)}).data.inputs == ("a",)


@pytest.mark.parametrize("name", ["x", "load", "信号"])
def test_a_quantity_that_is_integer_stays_an_input(load_table, name):
    assert load_table({name: 2 * np.arange(40), "a": A, "y": B}).data.inputs == (name, "a")


def test_row_names_alone_are_no_inputs_but_may_label_a_series(load_table):
    columns = {"month": [f"{1 + index // 12}-{1 + index % 12:02}" for index in range(40)], "sales": A}
    with pytest.raises(nnsim.InputError, match=r"No column is left.*“month”"):
        load_table(columns)
    assert load_table(columns, lags=[1]).data.inputs == ("sales(k−1)",)


def test_a_constant_target_has_a_finding_and_no_r2():
    run = load_case("constant-target.csv").finish()
    assert "“flag”" in get_finding(run, "constant-target").text
    assert [metrics["r2"] for metrics in run.metrics.values()] == [None] * 3
