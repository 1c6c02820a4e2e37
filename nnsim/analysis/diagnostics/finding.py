"""A finding: one sentence, its evidence, and its fixes."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import wraps
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from nnsim.core.arrays import Array
from nnsim.core.messages import listed, tr
from nnsim.editing.edits import cure
from nnsim.rules.problem import Problem
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run

MOST_MARKED = 200


class Fix(NamedTuple):
    text: str
    edit: Callable[[Run], Experiment]


@dataclass(frozen=True, eq=False)
class Finding:
    code: str
    text: str
    fixes: tuple[Fix, ...] = ()
    warning: bool = True
    """If not, it is worth knowing, but nothing is wrong."""

    # The evidence, all counted from 0:
    samples: tuple[int, ...] = ()
    hulls: tuple[tuple[int, ...], ...] = ()
    """The same samples by class, if their hulls overlap."""
    inputs: tuple[int, ...] = ()
    units: tuple[tuple[int, int], ...] = ()
    """Layer and row."""
    floor: float | None = None
    """An SSE that cannot be undercut."""
    epoch: int | None = None
    direction: Array | None = None
    """Among the weights, like `Network.flat`."""

    @property
    def evidence(self) -> tuple[object, ...]:
        direction = None if self.direction is None else self.direction.tobytes()
        return self.samples, self.hulls, self.inputs, self.units, self.floor, self.epoch, direction

    def __repr__(self) -> str:
        return f"<Finding {self.code}: {self.text}>"


def starting_over(text: str, **changes: Any) -> Fix:
    return Fix(text, lambda run: cure(run, changes))


def numbers_of(indices: Iterable[int], most: int = 8) -> str:
    return listed((index + 1 for index in indices), most)


def undecided(question: str) -> Finding:
    text = tr("nnsim could not decide in reasonable time {question}.", question=question)
    return Finding("undecided", text, warning=False)


def once[Fact](work_out: Callable[..., Fact]) -> Callable[..., Fact]:
    """For what follows from a problem, and so outlasts steps and most edits. Other arguments count by value."""
    known: WeakKeyDictionary[Problem, tuple[object, Fact]] = WeakKeyDictionary()

    @wraps(work_out)
    def fact(problem: Problem, *more: object) -> Fact:
        if problem not in known or known[problem][0] != more:
            known[problem] = more, work_out(problem, *more)
        return known[problem][1]

    return fact
