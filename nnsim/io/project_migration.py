"""Give a project from release 0.1.0 the values that it was saved without, as that release behaved."""

from typing import Any

import numpy as np

from nnsim.configuration.usage import MAX_TEXTBOOK_SAMPLES
from nnsim.core.settings import NONE
from nnsim.data.series import Delays
from nnsim.data.split import RANDOM, TIME
from nnsim.training.settings import DefaultsMode


def migrate_project(description: dict[str, Any], facts: dict[str, Any], sample_count: int) -> None:
    """Complete the contents of experiment.toml and run.json in place. `sample_count` is that before any lags."""
    if "defaults_mode" in facts:
        return
    data = description["data"]
    lags = Delays().read(data.get("lags", NONE))
    data["split_by"] = RANDOM if lags == NONE else TIME
    if not isinstance(lags, str):
        sample_count -= int(np.hstack(lags).max(initial=0))
    facts["chosen"] = [*facts["chosen"], "split_by"]
    # Many samples were left unscaled by default only for given weights, or for least squares.
    is_unscaled = description["network"]["scale"] == NONE and {"scale", "split"} <= set(facts["chosen"])
    had_weights = is_unscaled and data["split"] == NONE and description["training"]["rule"] != "least-squares"
    is_textbook = sample_count <= MAX_TEXTBOOK_SAMPLES or had_weights
    facts["defaults_mode"] = DefaultsMode.TEXTBOOK if is_textbook else DefaultsMode.MEASURED
    facts["stops_per_target"] = False
    for clock in facts["steps"].values():
        clock["stopping_error"] = clock["validation"]
