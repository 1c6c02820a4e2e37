import json

import numpy as np
import pytest
from case_files import CASES, get_finding, load_case
from click.testing import CliRunner
from sklearn import metrics as oracle
from sklearn.datasets import load_breast_cancer, load_iris, load_linnerud
from sklearn.dummy import DummyClassifier, DummyRegressor

import nnsim
from nnsim.cli import main


def test_regression_metrics_agree_with_scikit_learn():
    X, Y = load_linnerud(return_X_y=True)
    run = nnsim.train(X.T, Y.T, split=[2, 1, 1], epochs=50)
    for name, found in run.metrics.items():
        P, T = run.data.part(name)
        y, predicted = T.T, run.network.predict(P).T
        baseline = DummyRegressor().fit(P.T, y).predict(P.T)
        expected = {
            "r2": oracle.r2_score(y, predicted, multioutput="raw_values"),
            "mae": oracle.mean_absolute_error(y, predicted, multioutput="raw_values"),
            "mape": oracle.mean_absolute_percentage_error(y, predicted, multioutput="raw_values"),
            "rmse": oracle.root_mean_squared_error(y, predicted, multioutput="raw_values"),
            "baseline_rmse": oracle.root_mean_squared_error(y, baseline, multioutput="raw_values"),
        }
        for key, values in expected.items():
            assert [own[key] for own in found["per_target"].values()] == pytest.approx(values)
            assert found[key] == pytest.approx(np.sqrt(np.mean(values**2)) if "rmse" in key else values.mean())


@pytest.mark.parametrize(
    ("loader", "kind"), [(load_iris, "mlp"), (load_breast_cancer, "mlp"), (load_breast_cancer, "knn")]
)
def test_classification_metrics_agree_with_scikit_learn(loader, kind):
    X, labels = loader(return_X_y=True)
    run = nnsim.train(X[:, :2].T, labels, kind=kind, epochs=5)
    for name, found in run.metrics.items():
        rows = run.data.parts[name]
        x, y = X[rows, :2], labels[rows]
        predicted, scores = run.network.classify(x.T), run.network.predict(x.T).T.squeeze()
        expected = {
            "accuracy": oracle.accuracy_score(y, predicted),
            "baseline_accuracy": DummyClassifier().fit(x, y).score(x, y),
            "balanced_accuracy": oracle.balanced_accuracy_score(y, predicted),
            "auc": oracle.roc_auc_score(y, scores, multi_class="ovr"),
        }
        assert {key: found[key] for key in expected} == pytest.approx(expected)
        per_class = np.transpose(oracle.precision_recall_fscore_support(y, predicted, average=None, zero_division=0))
        assert list(found["per_class"]) == [str(label) for label in np.unique(y)]
        assert [
            [own[key] for key in ("precision", "recall", "f1", "support")] for own in found["per_class"].values()
        ] == pytest.approx(per_class)


def test_mape_is_null_if_a_target_is_zero():
    assert nnsim.train([[1, 2, 3]], [0, 1.5, 2]).metrics["train"]["mape"] is None


def test_each_target_has_its_own_score():
    run = load_case("two-targets.csv", targets="pressure_Pa,pH", kind="mlp").finish()
    pressure, acidity = (own["r2"] for own in run.metrics["test"]["per_target"].values())
    assert pressure > 0.99 and acidity < 0.05
    assert "“pH”" in (text := get_finding(run, "no-skill").text) and "pressure" not in text


def test_a_missed_rare_class_shows_in_the_baseline_the_recall_and_a_finding():
    run = load_case("rare-class.csv", kind="mlp").finish()
    test = run.metrics["test"]
    assert (test["accuracy"], test["per_class"]["fault"]["recall"]) == (test["baseline_accuracy"], 0)
    assert get_finding(run, "no-skill").warning


def test_the_command_line_prints_the_baseline_and_the_mape():
    arguments = ["train", str(CASES / "skewed-target.csv"), "--kind", "mlp"]
    test = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)["metrics"]["test"]
    assert test["r2"] > 0.99 and test["mape"] > 0.3
    [line] = [line for line in CliRunner().invoke(main, arguments).stdout.splitlines() if line.startswith("test:")]
    assert f"(baseline: {test['baseline_rmse']:.4f})" in line and f"MAPE {100 * test['mape']:.0f}"[:-1] in line
