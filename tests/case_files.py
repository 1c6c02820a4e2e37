"""The generated files in tests/cases, and tables that are written for one test."""

from pathlib import Path

import numpy as np

import nnsim
from nnsim.data.features import Features
from nnsim.io.choosing import Columns
from nnsim.io.reading import read_samples

CASES = Path(__file__).with_name("cases")


def load_case(name, **settings):
    return nnsim.load(CASES / name, **settings)


def write_table(path, columns, has_header=True):
    """Write a CSV file from a mapping of names to columns, and return its path."""
    rows = [
        ",".join(map(str, row)) for row in zip(*(np.asarray(each).tolist() for each in columns.values()), strict=True)
    ]
    path.write_text("\n".join([",".join(columns)] * has_header + rows) + "\n", "utf-8")
    return path


def get_finding(run, code):
    return next((finding for finding in nnsim.findings(run) if finding.code == code), None)


def read_data(path, **choices):
    return read_samples(Path(path), Columns(**choices), Features(), {})[0]
