import os
import re
import subprocess
import sys
from html import unescape
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

import nnsim
from nnsim.core.numbers import shown
from nnsim.formatting.initial_weights import describe_given_weights
from nnsim.formatting.report import page
from nnsim.gui.app import write_report

CASES = Path(__file__).parents[1] / "cases"
NUMBER = re.compile(r"\d+\.\d+(?:e[−+]\d+)?")


def extract_text(path):
    return "\n".join(each.extract_text() for each in PdfReader(path).pages)


def test_report_names_given_weights_and_prints_biases_as_columns():
    html = page(nnsim.load("backprop-by-hand"), [], shown)
    assert "given weights" in html
    assert "nguyen-widrow" not in html
    assert "b1 = [−0.48; −0.13]</p>" in html
    assert "W2 = [0.09 −0.17]</p>" in html


def test_long_bias_vector_is_a_complete_column():
    run = nnsim.load("xor-mlp", hidden=14)
    [elements] = re.findall(r">b1 = \[(.*?)]", page(run, [], shown))
    assert elements.split("; ") == [*map(shown, run.network.weights["b1"])]


@pytest.mark.parametrize("example", ["xor-mlp", "rbf-k-means", "lvq-moons", "wavelet-chirp", "hopfield-letters"])
def test_drawn_weights_are_not_described_as_given(example):
    assert describe_given_weights(nnsim.load(example).experiment) == ""


def test_partly_given_weights_are_named():
    run = nnsim.start([[0, 1], [1, 0]], [0, 1], weights={"W1": [[1, 2]]}, init="uniform")
    assert describe_given_weights(run.experiment) == "given W1; otherwise uniform"


def test_form_shows_given_weights_until_an_initialization_is_chosen(open_window):
    user = open_window("backprop-by-hand")
    user.click(user.window.form.more)
    picker = user.window.form.fields["init"].widget
    assert (picker.currentIndex(), picker.placeholderText()) == (-1, "given weights")
    user.set("init", "nguyen-widrow")
    assert picker.currentText() == "nguyen-widrow"
    assert describe_given_weights(user.sees.experiment) == ""


def test_numbers_in_narrow_columns_are_not_split(qapp, tmp_path):
    rows = np.random.default_rng(0).normal(size=(6, 8)) * 1e-30
    header = ",".join(f"a rather long name of the measured column number {letter}" for letter in "ABCDEFGH")
    np.savetxt(tmp_path / "wide.csv", rows, delimiter=",", header=header, comments="")
    for run in nnsim.load(tmp_path / "wide.csv"), nnsim.load(CASES / "compare-rules.toml"):
        write_report(run, path := tmp_path / f"{run.data.samples}.pdf")
        expected = NUMBER.findall(unescape(re.sub("<[^>]*>", " ", page(run, [], shown))))
        assert set(expected) <= set(NUMBER.findall(extract_text(path)))


def test_text_copied_from_the_chinese_report_is_the_printed_text(tmp_path):
    command = [sys.executable, "-m", "nnsim", "report", "backprop-by-hand", tmp_path / "report.pdf"]
    subprocess.run(command, env=os.environ | {"NNSIM_LANGUAGE": "zh"}, check=True, capture_output=True)
    text = " ".join(extract_text(tmp_path / "report.pdf").split())
    assert "W1 = [−0.2188; −0.413]" in text
    assert "1.377e−05" in text
    assert not re.search("[\u2e80-\u2fdf\ufb00-\ufb06]", text)  # radicals and ligatures
