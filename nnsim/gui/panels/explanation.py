"""This step: the rule's phases, each formula with the real numbers put in."""

from collections.abc import Callable

import numpy as np

from nnsim.analysis.chain_rule import chain_rule
from nnsim.analysis.writing import Piece, in_one_line, pieces
from nnsim.core.messages import tr, unbroken
from nnsim.gui.state.desk import Desk
from nnsim.gui.state.snapshot import Snapshot
from nnsim.gui.widgets.clipboard import put_on_clipboard
from nnsim.gui.widgets.panel import READING, Panel
from nnsim.gui.widgets.sheet import Row, Sheet
from nnsim.network.layer import Formula
from nnsim.rules.explanation import Stage
from nnsim.rules.gradient import Gradient

LEARNING = (Stage.DELTA, Stage.SEARCH, Stage.UPDATE)


class Explanation(Panel):
    pace = READING

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk, tr("This step"))
        self.sheet, self.caption = Sheet(), self.add_caption()
        self.column.addWidget(self.sheet)
        self.add_button(tr("Copy"), tr("Copy these formulas as text"), lambda: put_on_clipboard(self.text()))

    def draw(self, snapshot: Snapshot) -> None:
        rows, shown, number = [], len(snapshot.shown_phases), self.desk.number
        for index, phase in enumerate(snapshot.phases):
            waiting = index >= shown
            formulas = [_without_numbers(f) if waiting else pieces(f, number) for f in phase.formulas]
            rows.append(Row(phase.title, formulas, index == shown - 1, waiting, phase.stage in LEARNING))
        step, weight = snapshot.step, self.desk.selection.weight
        if snapshot.best_epoch is not None:
            words = tr(
                "This was the last step, but the run went back to its weights of epoch {epoch:,}.",
                epoch=snapshot.best_epoch,
            )
            rows.insert(0, Row(tr("Note"), [[*unbroken(words)]], pinned=True))
        elif step and weight and isinstance(snapshot.experiment.rule, Gradient) and snapshot.has_shown(Stage.ERROR):
            formulas = [
                pieces(each, number) for each in chain_rule(step, weight, step.column_of(self.desk.selection.sample))
            ]
            rows.insert(0, Row(step.before.weight_name(weight), formulas, learning=True, pinned=True))
        if formulas := _format_updated_outputs(snapshot, number):
            rows.append(Row(tr("After"), formulas))
        self.caption.setText(_describe_instant(snapshot))
        if not rows:
            words = tr("Press Step to present the first sample and see its arithmetic here.")
            rows.append(Row(tr("Start"), [[words]], waiting=True))
        if snapshot.steps % snapshot.steps_per_epoch == 0 and not snapshot.pending:
            rows.append(Row(tr("Check"), [_check(snapshot, number)], learning=True))
        self.sheet.show_rows(rows)

    def text(self) -> str:
        return "\n".join(f"{row.title}: {in_one_line(*formula)}" for row in self.sheet.rows for formula in row.formulas)


def _describe_instant(snapshot: Snapshot) -> str:
    if snapshot.step is None:
        return ""
    step_number = snapshot.step.number
    if snapshot.pending:
        return tr("Step {step:,}: all panels show the weights before its update.", step=step_number)
    if snapshot.before:
        return tr(
            "Step {step:,}, computed from the weights before its update. The other panels show those after it.",
            step=step_number,
        )
    return tr(
        "Step {step:,}, computed from the weights before its update. The weights have been replaced since.",
        step=step_number,
    )


def _format_updated_outputs(snapshot: Snapshot, number: Callable[[float], str]) -> list[list[Piece]]:
    """Return a and e of the step's samples under the updated weights, as the diagram shows them."""
    step, network = snapshot.step, snapshot.network
    if not (step and snapshot.before and network.corrected) or network.in_loop:
        return []
    if np.array_equal(step.before.flat, network.flat):
        return []
    a = network.last_signals(step.P).a[0]
    formulas: list[Formula] = [(tr("With the new weights:"), f"{step.symbol('a', len(network.layers) - 1)} =", a)]
    if snapshot.has_shown(Stage.ERROR):
        formulas.append((f"{step.symbol('e')} =", network.scaled_targets(step.T) - a))
    return [pieces(formula, number) for formula in formulas]


def _check(snapshot: Snapshot, number: Callable[[float], str]) -> list[Piece]:
    goal = snapshot.settings["goal"]
    comparison = tr("{sign} goal {goal}.", sign="≤" if snapshot.sse <= goal else ">", goal=number(goal))
    verdict = snapshot.why_stopped or tr("On to epoch {epoch:,}.", epoch=snapshot.epochs + 1)
    return [f"{' = '.join(snapshot.network.measure)} = {number(snapshot.sse)}", comparison, *unbroken(verdict)]


def _without_numbers(formula: Formula) -> list[Piece]:
    return [str(formula[0]).removesuffix("=")]
