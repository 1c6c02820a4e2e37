import numpy as np
import openpyxl
import pandas as pd
import pytest

import nnsim

VALUES = np.random.default_rng(0).normal(10, 2, (40, 4)).round(2)
BODY = "".join(",".join(map(str, row)) + "\n" for row in VALUES.tolist())
STRENGTHS = ("Strength 7", "Strength 14", "Strength 28")


def write_keel(tmp_path, role_lines):
    attributes = "".join(f"@attribute {name} real [0.0, 20.0]\n" for name in "auvb")
    (path := tmp_path / "plant.dat").write_text(f"@relation plant\n{attributes}{role_lines}\n@data\n{BODY}")
    return path


def write_workbook(tmp_path, rows, merged_ranges=()):
    workbook = openpyxl.Workbook()
    for row in rows:
        workbook.active.append(row)
    for merged_range in merged_ranges:
        workbook.active.merge_cells(merged_range)
    workbook.save(path := tmp_path / "table.xlsx")
    return path


@pytest.mark.parametrize(
    ("role_lines", "inputs", "targets"),
    [
        ("@inputs a, b\n@outputs u", "ab", "u"),
        ("@inputs a,b\n@outputs U, v", "ab", "uv"),
        ("@output u", "avb", "u"),
        ("@inputs a, v, b", "avb", "u"),
    ],
)
def test_keel_declares_the_roles(tmp_path, role_lines, inputs, targets):
    data = nnsim.load(write_keel(tmp_path, role_lines)).data
    assert (data.inputs, data.targets) == (tuple(inputs), tuple(targets))


def test_keel_roles_with_an_unknown_name_are_reported(tmp_path):
    data = nnsim.load(write_keel(tmp_path, "@inputs a, b\n@outputs w")).data
    assert data.targets == ("b",) and any("“w” is no attribute" in note for note in data.notes)


@pytest.mark.parametrize("values", [VALUES[:, 3], ["weak", "strong"] * 20], ids=["numbers", "labels"])
@pytest.mark.parametrize("index", [None, pd.date_range("2026-01-01", periods=40)], ids=["row numbers", "dates"])
def test_a_target_file_from_pandas_keeps_its_name(tmp_path, values, index):
    pd.DataFrame(VALUES[:, :2], index, ["a", "b"]).to_csv(tmp_path / "p.csv")
    pd.DataFrame({"strength": values}, index).to_csv(tmp_path / "t.csv")
    data = nnsim.load(tmp_path / "p.csv", target_file=tmp_path / "t.csv").data
    assert (data.inputs, data.targets, data.samples) == (("a", "b"), ("strength",), 40)


@pytest.mark.parametrize("merged_ranges", [["A1:A2", "B1:D1"], ["B1:D1"]])
def test_numbers_under_a_spanning_title_are_names(tmp_path, merged_ranges):
    rows = [["temp", "Strength"], [None, 7, 14, 28], *VALUES.tolist()]
    data = nnsim.load(write_workbook(tmp_path, rows, merged_ranges)).data
    assert (data.inputs + data.targets, data.samples) == (("temp", *STRENGTHS), 40)


def test_a_complete_row_under_a_spanning_title_is_a_sample(tmp_path):
    rows = [["temp", "Strength"], [20, 7, 14, 28], *VALUES.tolist()]
    assert nnsim.load(write_workbook(tmp_path, rows, ["B1:D1"])).data.samples == 41
