"""The settings of an experiment, beside those that its network and its rule declare."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from enum import StrEnum
from functools import cache
from math import prod
from typing import Any, Self

from nnsim.core.arrays import shape_text
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.settings import AUTO, NONE, Choice, Real, Setting, Settings, Whole, setting
from nnsim.data.coding import CLASSIFY, FIT
from nnsim.data.dataset import Dataset
from nnsim.data.picture import Shape, usual_picture
from nnsim.data.series import Delays
from nnsim.data.split import Shares, SplitMethod
from nnsim.network.recipe import Recipe
from nnsim.network.starts import STARTS
from nnsim.network.wiring import Wiring
from nnsim.rules import RULES


class DefaultsMode(StrEnum):
    TEXTBOOK = "textbook"
    """Few typed samples, a truth table or given weights: a hand calculation has to agree."""
    SMALL_TABLE = "small-table"
    """Measurements that are too few to split: scaled and regularized, and otherwise as in the textbook."""
    MEASURED = "measured"


@dataclass(frozen=True)
class Usage(Settings):
    """How the samples are used."""

    task: str = setting(
        AUTO,
        Choice((CLASSIFY, FIT)),
        tr("Task"),
        tr("Classification or regression (fit). By default the target's type, name and values decide."),
        follows=("kind",),
    )
    split: str | tuple[float, ...] = setting(
        AUTO,
        Shares(),
        tr("Split"),
        tr("The shares of training, validation and test samples, or none. Real data get 0.7,0.15,0.15."),
        follows=("kind",),
    )
    split_by: str = setting(
        AUTO,
        SplitMethod(),
        tr("Split by"),
        tr(
            "How samples are assigned to the sets and to cross-validation folds: at random, in time order, with equal "
            "inputs in one set, or with equal values of a column in one set."
        ),
        follows=("lags",),
    )
    data_seed: int = setting(0, Whole(), tr("Data seed"), tr("Determines the split, and the noise of generated data."))
    lags: str | tuple[Any, ...] = setting(
        NONE,
        Delays(),
        tr("Delays"),
        tr(
            "Makes the samples a series in time, and feeds these earlier values of each column, the targets' too: "
            "1,2,3 or 1:12. For each column by itself: 0,1,2;1. Only an input can have a delay of 0."
        ),
    )
    picture: str | tuple[int, ...] = setting(
        AUTO,
        Shape(),
        tr("Picture"),
        tr("If the inputs are the pixels of a picture, row by row: its rows and columns."),
        follows=("lags",),
    )

    def fitted_to(self, data: Dataset) -> Self:
        if self.picture == AUTO and data.extractor:
            picture = data.extractor.picture
            return replace(self, picture=picture if picture and prod(picture) == len(data.P) else NONE)
        if self.picture == AUTO:
            return replace(self, picture=usual_picture(data.P))
        if isinstance(self.picture, tuple) and prod(self.picture) != len(data.P):
            size = shape_text(self.picture)
            raise InputError(tr("picture: {size} pixels are not the {n:,} inputs.", size=size, n=len(data.P)))
        return self


@dataclass(frozen=True)
class Training(Settings):
    rule: str = setting(
        AUTO, Choice(RULES), tr("Rule"), tr("The learning rule. Each kind of network has its usual one."), main=True
    )
    epochs: int = setting(
        AUTO,
        Whole(),
        tr("Most epochs"),
        tr("Stop after this many passes; for most rules, 1,000 unless you choose."),
        main=True,
        follows=("rule",),
    )
    goal: float = setting(0, Real(), tr("Error goal"), tr("Stop when the error is no more than this."), main=True)
    init: str = setting(
        AUTO,
        Choice(STARTS),
        tr("Start from"),
        tr(
            "Weights that are not given: uniform in ±1, small (±0.01), zeros, or nguyen-widrow. Centres and prototypes "
            "can start on samples or their k-means, and wavelets spread over the data."
        ),
        follows=("rule",),
    )
    patience: int = setting(
        AUTO,
        Whole(),
        tr("Patience"),
        tr("Stop, with the best weights, when this many epochs have not lowered the validation error; 0 for never."),
        applies=lambda settings: settings["split"] != NONE,
        follows=("rule",),
    )
    seed: int = setting(0, Whole(), tr("Seed"), tr("Determines the starting weights and the shuffling."))


def sections() -> dict[str, dict[str, Setting]]:
    """Every setting, under its section of the experiment file."""
    of_rules = {key: declaration for rule in RULES.values() for key, declaration in rule.declared().items()}
    cut, frozen = ({key: declaration} for key, declaration in Wiring.declared().items())
    return {
        "data": Usage.declared(),
        "network": Recipe.declared() | cut,
        "training": Training.declared() | frozen | of_rules,
    }


def declarations() -> dict[str, Setting]:
    return _declarations(tuple(RULES))


@cache
def _declarations(rules: tuple[str, ...]) -> dict[str, Setting]:
    """Made anew when a rule has been defined since."""
    return {key: declaration for section in sections().values() for key, declaration in section.items()}


def checked(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings as values, without those left to nnsim."""
    declared = declarations()
    if unknown := [key for key in settings if key not in declared]:
        key = unknown[0]
        near = get_close_matches(key, declared, 1, 0.7)
        raise InputError(
            tr("{key} is not a setting. Did you mean {near}?", key=quoted(key), near=near[0])
            if near
            else tr("{key} is not a setting. They are: {keys}.", key=quoted(key), keys=listed(declared, 99))
        )
    values = {key: declared[key].read(value) for key, value in settings.items()}
    return {key: value for key, value in values.items() if value != AUTO}
