import textwrap

import pytest


@pytest.fixture
def write(tmp_path):
    def write(text, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(textwrap.dedent(text).encode())
        return path

    return write
