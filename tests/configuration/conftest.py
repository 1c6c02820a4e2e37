import pytest
from case_files import write_table

import nnsim


@pytest.fixture
def load_table(tmp_path):
    def load(columns, has_header=True, **settings):
        return nnsim.load(write_table(tmp_path / "table.csv", columns, has_header), **settings)

    return load
