"""The workflow and `simulate` are two ways to the same tests."""

import pandas as pd
import yaml

import catstudy
from pipeline.project import STUDY


def test_simulate_gives_the_workflow_s_tests(finished, monkeypatch):
    monkeypatch.chdir(finished.folder)
    direct = catstudy.simulate(**yaml.safe_load(STUDY)["studies"]["demo"])
    stored = catstudy.load("results/demo", "tests")[direct.columns]
    pd.testing.assert_frame_equal(direct.astype(object), stored.astype(object), check_exact=True)
