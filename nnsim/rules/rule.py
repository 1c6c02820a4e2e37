"""What every learning rule provides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from nnsim.core.blocks import by_blocks
from nnsim.core.settings import Settings
from nnsim.network.activations import ACTIVATIONS
from nnsim.network.network import Network
from nnsim.network.winner import Winner
from nnsim.rules.explanation import Phase, Step
from nnsim.rules.problem import Problem
from nnsim.rules.state import Loop, Plan, State

RULES: dict[str, type[Rule]] = {}
USUAL_EPOCHS = 1000


class Case(NamedTuple):
    """What a rule's defaults are chosen from."""

    problem: Problem
    given: Mapping[str, Any]
    by_the_book: bool
    epochs: int
    is_small_table: bool = False
    """Whether the few samples are measurements, which a network must not interpolate."""


class Records(Enum):
    """Which layers' n and a a step leaves behind. It does not use the others', so they are worked out for display."""

    ALL = auto()
    LAST = auto()
    NONE = auto()


@dataclass(frozen=True)
class Rule(Settings):
    """A rule's fields are its settings. A subclass that sets `name` appears in the form and as a flag."""

    name: ClassVar[str]
    title: ClassVar[str]
    advance: ClassVar[Callable[[Any, Loop, int], int]]
    """The `driver` of this rule's `learn` and `measure`."""

    # What it asks of the network:
    outputs: ClassVar[tuple[str, ...]] = tuple(ACTIVATIONS)
    """The activations that the last layer may have."""
    needs_smooth: ClassVar[bool] = False
    teacher: ClassVar[bool] = True
    """Whether it needs targets, if only the inputs themselves."""
    start: ClassVar[str | None] = None
    """The starting weights that it needs in place of the kind's usual ones."""
    stalls_past: ClassVar[float] = 100
    """The condition number of the inputs past which it needs them scaled to finish within the default epochs."""

    # How it works:
    exact: ClassVar[bool] = False
    """Whether it computes its answer outright, and so needs no validation."""
    last_only: ClassVar[bool] = False
    """Whether it trains only the last layer. Its problem then has what enters that layer as its inputs."""
    afresh: ClassVar[bool] = False
    """Whether its weights are a record of the samples, so that a new run must not go on from them."""
    overhead: ClassVar[int] = 0
    """About how many nanoseconds a step takes, however small the network."""
    patience: ClassVar[int] = 100
    """The epochs that it gets, unless told, to lower the validation error."""

    # What it keeps in the state, all of which starts at 0:
    records: ClassVar[Records] = Records.ALL
    memory: ClassVar[tuple[str, ...]] = ()
    """The names of the rows of `State.memory`."""
    numbers: ClassVar[int] = 0
    numbers_per_unit: ClassVar[int] = 0
    """`State.numbers` has the first, and then the second for each unit of the first layer."""
    noted: ClassVar[tuple[str, ...]] = ()
    """Names for the first of those numbers, which are noted after each epoch beside the error."""

    def __init_subclass__(cls) -> None:
        if "name" in cls.__dict__:
            RULES[cls.name] = cls

    @classmethod
    def suits(cls, network: Network) -> bool:
        """By default: any network that is corrected through the weights of its last layer."""
        last = network.layers[-1]
        open_end = network.corrected and not last.fixed and not isinstance(network.layers[0], Winner)
        return open_end and last.activation.name in cls.outputs

    @classmethod
    def fit_for(cls, case: Case) -> bool:
        """Whether it is a good default."""
        return True

    @classmethod
    def stalls(cls, plain: Problem, scaled: Problem) -> bool:
        """Whether it needs the scaled samples in place of the plain ones."""
        # In very large or small units, a direction is so flat that rounding hides it altogether.
        hidden = len(plain.curvatures) < len(scaled.curvatures)
        if hidden or plain.condition > max(cls.stalls_past, 2 * scaled.condition):
            return True
        # The error starts at the size of the targets or of the initial weights, and has to end far below their spread.
        spread, size = plain.T.std(axis=0), np.maximum(np.abs(plain.T).max(axis=0), 1)
        return not plain.network.coding and bool(((spread > 0) & (spread < 0.01 * size)).any())

    @classmethod
    def usual_limits(cls, problem: Problem) -> dict[str, int]:
        return {"epochs": USUAL_EPOCHS, "patience": cls.patience}

    @classmethod
    def get_small_table_training(cls, network: Network) -> dict[str, Any]:
        """Return the training settings that differ for a few measurements."""
        return {}

    @classmethod
    def defaults(cls, case: Case) -> dict[str, Any]:
        """Values for its settings that are declared as auto."""
        return {}

    @classmethod
    def chosen(cls, case: Case) -> Self:
        """The rule with the given settings, and the rest chosen for this case."""
        return cls(**cls.defaults(case) | cls.pick(case.given))

    @property
    def uses_error(self) -> bool:
        """Whether e = t − a enters its update, as opposed to the inputs and targets alone."""
        return True

    def remarks(self, network: Network) -> list[str]:
        """What a user might not expect of it on this network."""
        return []

    def plan(self, problem: Problem) -> Plan:
        """How the driver is to present the samples."""
        return Plan(problem.samples, batch=problem.samples)

    def stable_rate(self, problem: Problem) -> tuple[float, bool] | None:
        """The rate below which it cannot diverge, and whether it must diverge above; None if there is none."""
        return None

    def error(self, problem: Problem, network: Network, part: str) -> float:
        """What its driver measures, for any weights."""
        data = problem.data
        if not network.corrected:  # not every such measure is a sum over the samples
            return network.sse(*data.part(part))
        return sum(by_blocks(lambda at: network.sse(data.P[:, at], data.T[:, at]), data.P.shape, data.parts[part]))

    def prepare(self, problem: Problem, state: State) -> Any:
        """What `advance` works in. No result may depend on what an earlier step left there."""
        raise NotImplementedError

    def explain(self, step: Step) -> list[Phase]:
        """The step's phases, from the numbers that it left behind."""
        raise NotImplementedError
