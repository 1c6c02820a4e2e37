import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from pypdf import PdfReader

import nnsim
from nnsim.cli import main

NNSIM = [sys.executable, "-m", "nnsim"]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full and Linux's display variables")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run_with_stale_display(arguments, *names):
    """Each variable names a socket that does not exist, in the working directory."""
    stale = {
        "DISPLAY": str(Path(":0").resolve()),
        "WAYLAND_DISPLAY": str(Path("wayland").resolve()),
        "QT_QPA_PLATFORM": "xcb",
    }
    environment = {key: value for key, value in os.environ.items() if key not in stale}
    environment |= {name: stale[name] for name in names}
    return subprocess.run(arguments, env=environment, capture_output=True, text=True, check=False)


@linux_only
@pytest.mark.parametrize("names", [["DISPLAY"], ["WAYLAND_DISPLAY", "DISPLAY"], ["DISPLAY", "QT_QPA_PLATFORM"]])
@pytest.mark.parametrize(
    "arguments",
    [
        [*NNSIM, "report", "adaline-two-points", "out.pdf"],
        [sys.executable, "-c", "import nnsim; nnsim.report(nnsim.load('adaline-two-points').finish(), 'out.pdf')"],
    ],
    ids=["command", "python"],
)
def test_report_ignores_a_stale_display(arguments, names):
    result = run_with_stale_display(arguments, *names)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Adaline" in PdfReader("out.pdf").pages[0].extract_text()


@linux_only
def test_window_refuses_a_stale_display():
    result = run_with_stale_display(NNSIM, "DISPLAY")
    assert (result.returncode, "There is no display" in result.stderr) == (2, True)


@linux_only
@pytest.mark.parametrize("arguments", ["--help", "train --help", "examples", "train adaline-two-points --json"])
def test_full_disk_on_stdout_gives_a_message(arguments):
    with Path("/dev/full").open("w") as full:
        result = subprocess.run([*NNSIM, *arguments.split()], stdout=full, stderr=subprocess.PIPE, check=False)
    assert (result.returncode, result.stderr) == (2, b"nnsim: Cannot write the output: No space left on device\n")


@linux_only
def test_closed_pipe_gives_a_message_and_the_project_is_saved():
    read_end, write_end = os.pipe()
    os.close(read_end)
    arguments = [*NNSIM, "train", "adaline-two-points", "-o", "out.nnsim"]
    result = subprocess.run(arguments, stdout=write_end, stderr=subprocess.PIPE, check=False)
    os.close(write_end)
    assert (result.returncode, result.stderr) == (2, b"nnsim: Cannot write the output: Broken pipe\n")
    assert nnsim.load("out.nnsim").stop == "goal"


@pytest.mark.parametrize(
    "arguments",
    [
        "train a.csv", "inspect a.csv", "sweep a.csv --vary seed=1,2", "report a.csv a.pdf", "predict a.nnsim a.csv",
        "export a.nnsim a.json", "rebuild a.nnsim a.wav", "search a.nnsim --want y=1",
    ],
)  # fmt: skip
def test_ctrl_c_while_reading_exits_130(monkeypatch, arguments):
    monkeypatch.setattr("nnsim.cli.commands.load", lambda *_, **__: signal.default_int_handler(signal.SIGINT, None))
    assert CliRunner().invoke(main, arguments.split(), catch_exceptions=False).exit_code == 130


def test_ctrl_c_while_training_for_a_report_exits_130_with_the_report(qapp, monkeypatch):
    monkeypatch.setattr("nnsim.cli.commands._finish", lambda run: run.interrupt())
    assert CliRunner().invoke(main, ["report", "perceptron-xor", "out.pdf"], catch_exceptions=False).exit_code == 130
    assert PdfReader("out.pdf").pages
