"""Follows docs/tutorial.md block by block."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

ROOT = Path(__file__).parents[2]


def python(*words):
    environment = {**os.environ, "PYTHONPATH": str(ROOT / "workflow")}
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.slow
def test_the_tutorial(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("bank.csv", "responses.csv"):
        shutil.copy(ROOT / "examples/fatigue" / name, name)
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    printed = ""
    for kind, block in re.findall(r"^```(\w+)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "sh":
            printed = python("-m", *shlex.split(block))
        elif kind == "python":
            printed = python("-c", block)
        elif kind == "yaml":
            Path("study.yaml").write_text(block, encoding="utf-8")
        else:
            assert block in (Path("bank.csv").read_text() if kind == "csv" else printed)
    assert Path("results/clinic/report.html").is_file()
    assert len(pd.read_csv("scores.csv")) == 200
    length, agreement = map(float, printed.split())
    assert 1 <= length <= 12
    assert agreement > 0.9
