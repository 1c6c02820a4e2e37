"""A try at importing a file, which keeps all that it could read, so that a mistake can be shown in its place."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from nnsim.configuration.columns import assign_roles
from nnsim.configuration.missing import mark_missing_cells
from nnsim.configuration.samples import build_dataset
from nnsim.core.errors import AmbiguousInputError, Answer, InputError
from nnsim.core.messages import listed, tr
from nnsim.data.cells import Kind
from nnsim.data.table import CellError, Role, Table
from nnsim.editing.edits import suiting
from nnsim.io.choosing import Columns
from nnsim.io.opened import Opened
from nnsim.io.reading import make_table_options
from nnsim.io.tabular.matrices import Matrices
from nnsim.io.tabular.workbook import Workbook
from nnsim.training.run import Run
from nnsim.training.settings import Usage, checked


@dataclass
class Attempt:
    """As much as could be read with some choices."""

    choice: Columns = field(default_factory=Columns)
    """The reading options, with the answers to the questions."""
    questions: list[tuple[AmbiguousInputError, Answer]] = field(default_factory=list)
    """Each with the answer that was taken."""
    variables: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """What could be chosen, by its title: each variable, and the vectors that make a table together."""
    sheets: list[str] = field(default_factory=list)
    is_text_file: bool = False
    table: Table | None = None
    roles: dict[int, Role] = field(default_factory=dict)
    """By the column's index; empty columns have none."""
    run: Run | None = None
    mistake: str = ""
    wrong_cell: tuple[int, int] | None = None


def attempted(opened: Opened, choice: Columns, settings: Mapping[str, Any], answers: Mapping[str, Answer]) -> Attempt:
    """A question gets its answer from `answers`, by the option's key, or else the likeliest one."""
    found = Attempt(choice, is_text_file=opened.is_text_file)
    if isinstance(opened.contents, Workbook):
        found.sheets = list(opened.parts())
    if isinstance(opened.contents, Matrices):
        found.variables = {title: (name,) for title, name in opened.parts().items()}
        if vectors := opened.contents.vectors:
            found.variables[tr("{names} as columns", names=listed(vectors, 4))] = tuple(vectors)
    while not (found.run or found.mistake):
        try:
            _read_run(opened, settings, found)
        except AmbiguousInputError as question:
            answer = next((each for each in question.choices if each == answers.get(each.key)), question.choices[0])
            found.questions.append((question, answer))
            found.choice = replace(found.choice, **{answer.key: answer.value})  # type: ignore[arg-type]
        except InputError as error:
            found.mistake = str(error)
            found.wrong_cell = error.cell if isinstance(error, CellError) else None
    return found


def _read_run(opened: Opened, settings: Mapping[str, Any], found: Attempt) -> None:
    """Fill in `found` stage by stage."""
    options = make_table_options(found.choice, settings)
    found.table = table = opened.table(found.choice, options.is_supervised)
    found.roles = {column.index: Role.EXCLUDED for column in table.columns if column.kind is not Kind.EMPTY}
    table = mark_missing_cells(table, options.missing)
    roles = assign_roles(table, options)
    for role, columns in (Role.INPUT, roles.inputs), (Role.TARGET, roles.targets):
        found.roles |= {column.index: role for column in columns}
    data = build_dataset(found.table, options)
    # The kind is that of the open experiment, and gives way to a network that the file holds.
    usage, network = Usage.pick(settings), opened.extract_network(table, found.choice)
    preferred = {key: value for key, value in suiting(settings, data).items() if key not in usage}
    found.run = Run(network.resolve(data, checked(usage), preferred))
