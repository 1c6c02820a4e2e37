"""An experiment: all that determines a run, as one immutable value."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

from nnsim.control.settings import Control
from nnsim.core.arrays import Array
from nnsim.data.coding import Coding, coded
from nnsim.data.dataset import Dataset
from nnsim.network.network import Network
from nnsim.network.recipe import Recipe
from nnsim.network.wiring import wiring_of
from nnsim.rules import Rule
from nnsim.rules.problem import Problem
from nnsim.rules.state import Plan, State, blank_state
from nnsim.training.settings import DefaultsMode, Training, Usage

if TYPE_CHECKING:
    from nnsim.training.record import Kept


@dataclass(frozen=True, eq=False)
class Edit:
    """A change in mid-run, made as soon as `step` is complete."""

    step: int
    rule: Rule
    weights: Array | None = None


@dataclass(frozen=True, eq=False)
class Experiment:
    problem: Problem
    network: Network
    """With its starting weights."""
    usage: Usage
    recipe: Recipe
    training: Training
    rule: Rule
    edits: tuple[Edit, ...] = ()
    chosen: frozenset[str] = frozenset()
    """The settings that nnsim chose, as opposed to the user."""
    title: str = ""
    lesson: str = ""
    notes: tuple[str, ...] = ()
    lineage: object = field(default_factory=object)
    """Shared by all that are edits of one another; new data start another."""
    control: Control | None = None
    """The loop that the samples were recorded in, and in which the network can be tried."""
    kept: tuple[Kept, ...] = ()
    """Runs to compare it with."""
    origin: float = 0.0
    """If it branched from one of them with another rule: the epoch of that run at which its own epoch 0 lies."""
    defaults_mode: DefaultsMode = DefaultsMode.TEXTBOOK
    """The family of defaults that its `chosen` settings come from. Edits of the weights or the rule keep it."""
    stops_per_target: bool = True
    """Whether early stopping weighs several targets alike. A project that was saved without it replays without it."""

    @property
    def data(self) -> Dataset:
        return self.problem.data

    @property
    def has_measured_data(self) -> bool:
        """Whether the samples are a table of measurements, or arrays too long to be a textbook exercise."""
        return self.data.metadata.is_measured or self.defaults_mode is DefaultsMode.MEASURED

    @cached_property
    def coding(self) -> Coding | None:
        """Of T's classes, whether or not the network is taught them."""
        return self.network.coding if self.network.taught else coded(self.data, self.usage.task)[1]

    def rule_at(self, step: int) -> Rule:
        """The rule as it stands once `step` is complete."""
        return next((edit.rule for edit in reversed(self.edits) if edit.step <= step), self.rule)

    def posed(self, step: int) -> Problem:
        """The problem as the rule meets it once `step` is complete."""
        if not self.rule.last_only:
            return self.problem
        typed = [edit.weights for edit in self.edits if edit.step <= step and edit.weights is not None]
        return self.problem.for_last_layer(typed[-1] if typed else self.network.flat)

    def settings(self, step: int = 0) -> dict[str, Any]:
        return self._fixed_settings | self.rule_at(step).values()

    @cached_property
    def _fixed_settings(self) -> dict[str, Any]:
        return self.usage.values() | self.recipe.values() | wiring_of(self.network) | self.training.values()

    def blank_state(self) -> State:
        numbers = self.rule.numbers + self.rule.numbers_per_unit * self.network.layers[0].units
        state = blank_state(self.network, self.plan().batch, len(self.rule.memory), numbers)
        state.clock["seed"] = self.training.seed
        return state

    def plan(self, step: int = 0) -> Plan:
        training, plan = self.training, self.rule_at(step).plan(self.posed(step))
        _, validation, test = self.problem.counts
        plan = plan._replace(
            epochs=training.epochs,
            goal=training.goal,
            seed=training.seed,
            validation=validation,
            test=test,
            noted=len(self.rule.noted),
        )
        if validation and training.patience and not self.rule.exact:
            network = self.network
            per_target = self.stops_per_target and network.taught and not network.coding and len(network.outputs) > 1
            return plan._replace(patience=training.patience, stops_per_target=per_target, keep_best=True, watch=False)
        return plan
