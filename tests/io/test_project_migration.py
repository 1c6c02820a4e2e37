from pathlib import Path

import pytest

import nnsim

SAVED = Path(__file__).with_name("release-0.1.0") / "two-targets.nnsim"
"""Written by that release, which stopped early on the SSE in T's units. Never save it again."""


def test_a_released_project_replays_to_its_saved_end(tmp_path):
    saved = nnsim.load(SAVED)
    nnsim.save(saved, tmp_path / "again.nnsim")
    for path in SAVED, tmp_path / "again.nnsim":
        replayed = nnsim.Run(nnsim.load(path).experiment).finish()
        assert (replayed.stop, replayed.steps, replayed.best_epoch) == ("validation", saved.steps, saved.best_epoch)
        assert (replayed.sse, replayed.settings["split_by"]) == (pytest.approx(saved.sse), "random")
