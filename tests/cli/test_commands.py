import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import nnsim
from nnsim.cli import main

FLOWERS = "length,width,kind\n1,1,=small\n1,2,=small\n5,6,large\n6,5,large\n"


@pytest.fixture(autouse=True)
def in_a_folder_of_its_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flowers.csv").write_text(FLOWERS)


def command(line, status=0):
    result = CliRunner().invoke(main, line.split(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_the_twelve_epoch_example_gives_the_same_as_python():
    result, run = (
        json.loads(command("train adaline-two-points --json").stdout),
        nnsim.load("adaline-two-points").finish(),
    )
    assert (result["stop"], result["epochs"], result["steps"], result["sse"]) == ("goal", 12, 12, run.sse)
    assert result["weights"] == {name: array.tolist() for name, array in run.network.weights.items()}
    assert set(result["metrics"]["train"]) == {"rmse", "r2", "mae", "mape", "baseline_rmse", "per_target"}
    assert "W1 = [-0.2354]" in command("train adaline-two-points").stdout


def test_examples():
    listing = json.loads(command("examples --json").stdout)
    assert {"name": "perceptron-xor", "title": "XOR: no line will do", "kind": "perceptron"} in listing
    assert len(command("examples").stdout.splitlines()) == len(listing)


def test_from_a_file_to_predictions_and_an_export(tmp_path):
    seen = json.loads(command("inspect flowers.csv --json").stdout)
    assert (seen["samples"], seen["inputs"], seen["targets"]) == (4, ["length", "width"], ["kind"])
    command("train flowers.csv --normalize -o flowers.nnsim")
    (tmp_path / "new.csv").write_text("width,length\n6,6\n?,1\n1,1\n")
    assert command("predict flowers.nnsim new.csv").stdout.splitlines() == ["kind", "large", '""', "'=small"]
    command("export flowers.nnsim flowers.json")
    assert json.loads((tmp_path / "flowers.json").read_text())["classes"] == ["=small", "large"]


def test_predict_prints_sign_labels_unescaped():
    shutil.copy(Path(__file__).parents[1] / "cases/sign-labels.csv", "signs.csv")
    command("train signs.csv -o signs.nnsim")
    expected = [line.rpartition(",")[2] for line in Path("signs.csv").read_text().splitlines()]
    assert command("predict signs.nnsim signs.csv").stdout.splitlines() == expected


def test_predict_takes_an_encoding():
    Path("train.csv").write_text("длина,kind\n1,small\n2,small\n5,large\n6,large\n", "utf-8")
    Path("new.csv").write_text("длина,other\n6,1\n1,6\n", "koi8-r")
    command("train train.csv -o run.nnsim")
    assert command("predict run.nnsim new.csv --encoding koi8-r").stdout.split() == ["kind", "large", "small"]


def test_a_diverged_run_exits_with_1_and_was_foretold(tmp_path):
    (tmp_path / "big.m").write_text("P = [100 200 300]; T = [1 2 3];")
    assert "stable below 1.429e−05" in command("inspect big.m --rate 0.01").stdout
    result = command("train big.m --rate 0.01 --json", status=1)
    assert "stable limit" in result.stderr
    assert [json.loads(result.stdout)["stop"], json.loads(result.stdout)["findings"][0]["code"]] == [
        "diverged",
        "rate-unstable",
    ]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("train missing.csv", "no such file"),
        ("train flowers.csv --rate fast", "rate: “fast”"),
        ("train flowers.csv --targets colour", "colour"),
        ("train flowers.csv -o flowers.csv", "ends in .nnsim"),
        ("train flowers.csv -o nowhere/a.nnsim", "no such folder"),
        ("train perceptron-xor --targets 1", "targets"),
        ("predict flowers.csv flowers.csv", "not a project"),
        ("train .", "."),
    ],
)
def test_bad_input_exits_with_2_and_one_message(line, message):
    result = command(line, status=2)
    assert message in result.stderr
    assert (len(result.stderr.splitlines()), result.stdout) == (1, "")


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a display")
def test_without_a_display_it_points_to_train(monkeypatch):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert "nnsim train" in command("", status=2).stderr


@pytest.mark.skipif(os.name != "posix", reason="sends a POSIX signal")
def test_ctrl_c_keeps_the_run_so_far():
    words = [sys.executable, "-m", "nnsim", "train", "perceptron-xor", "--epochs", "1e12", "-o", "xor.nnsim"]

    def hearing():  # a shell starts its background jobs deaf to Ctrl-C
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(words, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, preexec_fn=hearing) as process:
        assert any(line.startswith(b"epoch") for line in process.stderr)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    assert nnsim.load("xor.nnsim").stop == "interrupted"


def test_findings_and_the_margin_are_printed():
    [finding] = json.loads(command("train perceptron-xor --json").stdout)["findings"]
    assert (finding["code"], sorted(finding["samples"]), finding["warning"]) == ("not-separable", [1, 2, 3, 4], True)
    assert "Warning: No line parts" in command("inspect perceptron-xor").stdout
    healthy = json.loads(command("inspect perceptron-cube --json").stdout)
    assert (healthy["findings"], healthy["separable"]["margin"]) == ([], pytest.approx(3**-0.5))


def test_train_stops_at_a_breakpoint():
    result = json.loads(command("train adaline-two-points --until b(1)>0 --json").stdout)
    assert (result["stop"], result["weights"]["b1"][0] > 0, result["steps"] < 12) == ("breakpoint", True, True)


def test_a_sweep_prints_its_ranking():
    line = "sweep adaline-two-points --vary rate=0.4*maxlinlr,1.7*maxlinlr,2.5*maxlinlr"
    result = json.loads(command(f"{line} --json").stdout)
    assert [run["epochs"] for run in result["runs"]] == [12, 5, 20]
    assert result["ranking"][0]["settings"] == {"rate": "1.7*maxlinlr"}
    assert command(f"{line} --vary batch=1,all --seeds 3").stdout.count("±") > 6
    assert "rate" in command("sweep adaline-two-points --vary rate", status=2).stderr


def test_a_report_needs_no_display(tmp_path):
    blind = {key: value for key, value in os.environ.items() if key not in ("DISPLAY", "QT_QPA_PLATFORM")}
    line = [sys.executable, "-m", "nnsim", "report", "adaline-three-rates", "out.pdf"]
    assert subprocess.run(line, env=blind, capture_output=True, check=True).stderr == b""
    assert "after 12 epochs" in " ".join(PdfReader("out.pdf").pages[0].extract_text().split())
    assert ".pdf" in command("report adaline-three-rates out.doc", status=2).stderr


def test_a_setting_may_come_first_on_the_way_to_the_window(monkeypatch):
    launched = []
    monkeypatch.setattr("nnsim.gui.app.launch", lambda *arguments: launched.append(arguments))
    command("--kind mlp flowers.csv")
    assert launched == [("flowers.csv", {"kind": "mlp"})]
    assert "Commands:" in command("--help").stdout


def test_predict_takes_missing_markers():
    Path("new.csv").write_text("length,width\n6,6\n77,1\n")
    command("train flowers.csv -o flowers.nnsim")
    assert command("predict flowers.nnsim new.csv --missing 77").stdout.split() == ["kind", "large", '""']
