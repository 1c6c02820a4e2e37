"""What the commands print, as text and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any
from unicodedata import east_asian_width

import numpy as np

from nnsim.analysis.control import compared_loops, score_lines
from nnsim.analysis.diagnostics import Finding, examine
from nnsim.analysis.diagnostics.of_classes import margin_and_bound
from nnsim.analysis.forecast import forecast, is_forecaster
from nnsim.analysis.inverse import Found
from nnsim.analysis.sweep import Sweep
from nnsim.core.arrays import Array, size_text
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import shown
from nnsim.core.settings import as_text
from nnsim.data.dataset import get_set_title
from nnsim.exporters.contents import arrays, formula, needed_arrays
from nnsim.formatting import sweep_table
from nnsim.formatting.run_summary import rate_in_words, why_stopped
from nnsim.formatting.scores import format_scores, tabulate_classes, tabulate_scores
from nnsim.network.network import Network
from nnsim.training.metrics import Metrics
from nnsim.training.run import Run
from nnsim.training.settings import declarations

MOST_PRINTED = 400


def inspection(run: Run) -> dict[str, Any]:
    data, coding, found = run.data, run.network.coding, examine(record := run.record)
    separable = margin_and_bound(record) if any(finding.code == "separable" for finding in found) else None
    return {
        "title": run.experiment.title,
        "samples": data.samples,
        "inputs": data.inputs,
        "targets": data.targets,
        "classes": coding.labels if coding else [],
        "settings": run.settings,
        "notes": data.notes + run.experiment.notes,
        "findings": [_described(finding) for finding in found if finding.code != "separable"],
        "separable": separable and dict(zip(("margin", "most_updates"), separable, strict=True)),
    }


def _described(finding: Finding) -> dict[str, Any]:
    evidence = {name: [index + 1 for index in getattr(finding, name)] for name in ("samples", "inputs")}
    fixes = [fix.text for fix in finding.fixes]
    return {"code": finding.code, "text": finding.text, "warning": finding.warning, "fixes": fixes} | evidence


def sweep_result(sweep: Sweep) -> dict[str, Any]:
    def summary(scores: Array) -> dict[str, float | None]:
        return {"mean": scores.mean() if scores.size else None, "sd": scores.std(ddof=1) if scores.size > 1 else None}

    return {
        "runs": [asdict(trial) for candidate in sweep.candidates for trial in candidate.trials],
        "ranked_by": {"part": sweep.part, "measure": sweep.measure},
        "ranking": [
            {"settings": each.settings, **summary(each.scores(sweep.part, sweep.measure)), "diverged": each.diverged}
            for each in sweep.ranking
        ],
    }


def sweep_text(sweep: Sweep) -> str:
    return f"{table(sweep_table.table(sweep, shown))}\n\n{sweep_table.how_ranked(sweep)}".replace("−", "-")


def search_text(found: Found) -> str:
    tables = ([(name, f"{value:.6g}") for name, value in each.items()] for each in (found.inputs, found.outputs))
    return "\n\n".join(map(table, tables))


def result(run: Run) -> dict[str, Any]:
    network, found = run.network, inspection(run)
    weights = network.weights
    return {
        "stop": run.stop,
        "epochs": run.epochs,
        "steps": run.steps,
        "sse": run.sse,
        "weights": {name: array.tolist() for name, array in weights.items()},
        "scaling": {name: array.tolist() for name, array in arrays(network).items() if name not in weights},
        "metrics": run.metrics,
        **_applied(run),
        **{key: found[key] for key in ("settings", "notes", "findings", "separable")},
    }


def _applied(run: Run) -> dict[str, Any]:
    """How it does in a loop, or as a forecast."""
    if run.experiment.control:
        return {"control": compared_loops(run.experiment, run.network).scores()}
    if is_forecaster(run.network, run.data):
        found = forecast(run.network, run.data)
        return {"forecast": {"part": found.part, "skill": found.has_skill, **found.errors()}}
    return {}


def inspection_text(run: Run) -> str:
    data, coding = run.data, run.network.coding
    columns = [(tr("inputs"), listed(data.inputs)), (tr("targets"), listed(data.targets) or tr("none"))]
    if coding and coding.labels:
        columns.append((tr("classes"), listed(coding.labels)))
    comments = {"rate": rate_in_words(run)}
    settings = [
        (key, f"{as_text(value)}  {comments.get(key, '')}")
        for key, value in run.settings.items()
        if declarations()[key].applies(run.settings) and value != ()
    ]
    parts = [tr("{name}: {text}", name=run.experiment.title, text=data.summary()), table(columns), table(settings)]
    return "\n\n".join(part for part in [*parts, "\n".join(remarks(run, examine(run.record)))] if part)


def result_text(run: Run, known: list[Finding]) -> str:
    network, settings = run.network, run.settings
    what = tr("{kind}, {rule}; {data}", kind=settings["kind"], rule=settings["rule"], data=run.data.summary())
    lines = [tr("{name}: {text}", name=run.experiment.title, text=what), why_stopped(run)]
    told = {finding.text for finding in known}
    lines += [_in_words(finding) for finding in examine(run.record) if finding.text not in told]
    lines += [tr("{measure} {sse} on the training samples", measure=network.measure.title, sse=shown(run.sse))]
    lines += _format_score_lines(run.metrics)
    if run.experiment.control:
        lines += score_lines(compared_loops(run.experiment, network))
    elif is_forecaster(network, run.data):
        errors = forecast(network, run.data).errors()
        free, held = errors.get("free"), errors.get("last_value_held")
        if free is not None and held is not None:
            words = {"free": shown(free), "last_value_held": shown(held)}
            lines.append(tr("running free: RMSE {free} (holding the last value: {last_value_held})", **words))
    return "\n".join([*lines, "", *_weight_lines(network)]).replace("−", "-")


def _format_score_lines(metrics: dict[str, Metrics]) -> list[str]:
    if len(metrics["train"].get("per_target", ())) > 1:
        return ["", table(tabulate_scores(metrics))]
    lines = [tr("{name}: {text}", name=get_set_title(name), text=format_scores(own)) for name, own in metrics.items()]
    return [*lines, "", table(rows)] if (rows := tabulate_classes(metrics)) else lines


def _weight_lines(network: Network) -> list[str]:
    printed, first = needed_arrays(network), network.trimmed().layers[0]
    needs_formula = printed.keys() != network.weights.keys()
    if first.holds_points and network.input_scaling:
        printed[tr("{name} in P's units", name=f"{first.letter}1")] = network.unscaled_inputs(first.W.T).T
    lines = [_matrix_text(name, array) for name, array in printed.items()]
    return [*lines, formula(network, short=True)] if needs_formula else lines


def remarks(run: Run, found: list[Finding]) -> list[str]:
    notes = [tr("Note: {text}", text=note) for note in run.data.notes + run.experiment.notes]
    return notes + [_in_words(finding) for finding in found]


def _in_words(finding: Finding) -> str:
    text = tr("Warning: {text}", text=finding.text) if finding.warning else tr("Note: {text}", text=finding.text)
    fixes = tr("; ").join(fix.text for fix in finding.fixes)
    return tr("{text}\n  To mend it: {fixes}.", text=text, fixes=fixes) if fixes else text


def progress(run: Run) -> str:
    return tr(
        "epoch {epoch:,} of {most:,}, {measure} {sse}",
        epoch=run.epochs,
        most=run.experiment.training.epochs,
        measure=run.experiment.network.measure.title,
        sse=shown(run.sse),
    )


def table(rows: Sequence[Sequence[str]]) -> str:
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(_padded, row, widths, strict=True)).rstrip() for row in rows)


def _padded(text: str, width: int) -> str:
    return text + " " * (width - _width(text))


def _width(text: str) -> int:
    """A Chinese character takes two cells of a terminal."""
    return sum(2 if east_asian_width(mark) in ("W", "F") else 1 for mark in text)


def _matrix_text(name: str, array: Array) -> str:
    """As MATLAB would read it."""
    if array.size > MOST_PRINTED:
        return tr("{name} is {size}; see it with --json, or save and export it.", name=name, size=size_text(array))
    rows = [" ".join(map(shown, np.atleast_1d(row))) for row in array]
    opening = f"{name} = ["
    between = ";\n" + " " * len(opening) if array.ndim == 2 else "; "
    return f"{opening}{between.join(rows)}]"
