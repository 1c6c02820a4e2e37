"""The report's text, in the HTML that Qt sets. Pictures are named here, and drawn by the window's own panels."""

import re
from collections.abc import Iterable, Iterator, Sequence
from html import escape

from nnsim.analysis.diagnostics import Finding
from nnsim.analysis.step_table import replayed
from nnsim.analysis.writing import Number, in_one_line, piece, pieces
from nnsim.core.arrays import Array, size_text
from nnsim.core.messages import glossed, sentences, tr
from nnsim.core.settings import as_text
from nnsim.exporters.contents import formula, needed_arrays
from nnsim.formatting.initial_weights import describe_given_weights
from nnsim.formatting.run_labels import edits_in_words, letter
from nnsim.formatting.run_summary import compared, rate_in_words, why_stopped
from nnsim.formatting.scores import tabulate_classes, tabulate_scores
from nnsim.network.kinds import KINDS
from nnsim.training.run import Run
from nnsim.training.settings import declarations

DIAGRAM, PLOTS = "<!--diagram-->", "<!--plots-->"
MOST_SAMPLES, MOST_ROWS, MOST_COLUMNS = 30, 12, 9
MAX_VECTOR_LENGTH = 40
NUMBER = re.compile(r"[−-]?\d[\d.,]*(e[−+-]?\d+)?%?")
STEP_LINES = 40
"""Steps are worked out until about so many lines are full."""
STYLE = """
    body { font-size: 9pt; }  h1 { font-size: 16pt; }  h2 { font-size: 12pt; margin-top: 14px; margin-bottom: 4px; }
    h2.turn { page-break-before: always; }
    p { margin: 3px 0; }  .muted { color: #667080; }  .warning { color: #c81e3a; }
    table.grid { border-collapse: collapse; font-size: 8pt; }
    table.grid td, table.grid th { border: 1px solid #cfd4dc; padding: 1px 5px; }  th { background: #eef0f4; }
    .number { white-space: nowrap; }
"""


def page(run: Run, findings: Sequence[Finding], number: Number, default_title: str = "") -> str:
    experiment, settings = run.experiment, run.settings
    sections: dict[str, Iterable[str]] = {
        tr("Result"): _result(run, number),
        tr("Findings"): [_paragraph("⚠ " * each.warning + each.text, "warning" * each.warning) for each in findings]
        or [_paragraph(tr("None."))],
        tr("Network"): [DIAGRAM],
        tr("Settings"): _settings(run),
    }
    weights = tr("Final weights") if run.stop else tr("Weights at step {step:,}", step=run.steps)
    numbers, plots = {weights: _weights(run, number)}, {tr("Plots"): [PLOTS]}
    # The plots start the second page, so the first takes the weights only if they are sure to fit.
    small = len(run.network.layers) == 1 and run.network.layers[0].units <= 2 and not run.network.input_scaling
    sections |= numbers | plots if small else plots | numbers
    sections |= {tr("Data"): _data(run, number), tr("The first steps"): _steps(run, number)}
    titles = {"kind": KINDS[settings["kind"]].title, "rule": experiment.rule.title}
    head = f"<h1>{escape(experiment.title or default_title)}</h1>"
    head += _paragraph(tr("{kind}, {rule}; {data}", **titles, data=run.data.summary()), "muted")
    # Qt would leave a heading behind when the pictures under it move to the next page.
    body = "".join(
        f"<h2 class='{'turn' * (parts == [PLOTS])}'>{escape(title)}</h2>{''.join(parts)}"
        for title, parts in sections.items()
    )
    return f"<html><head><style>{STYLE}</style></head><body>{head}{body}</body></html>"


def _result(run: Run, number: Number) -> Iterator[str]:
    ending = why_stopped(run) or tr("The run stands at step {step:,}.", step=run.steps)
    error = tr("{measure} {sse} on the training samples", measure=run.network.measure.title, sse=number(run.sse))
    yield _paragraph(sentences(ending, tr("{clause}.", clause=error)))
    metrics = run.metrics
    for scores in filter(None, (tabulate_scores(metrics), tabulate_classes(metrics))):
        yield _table(scores[0], scores[1:], number)
    if kept := run.experiment.kept:
        header, *rows = compared(run.record, metrics)
        names = [*map(letter, range(len(kept))), tr("this")]
        yield _table(["", *header], ([name, *row] for name, row in zip(names, rows, strict=True)), number)


def _settings(run: Run) -> Iterator[str]:
    settings, declared = run.experiment.settings(), declarations()
    texts = {key: glossed(as_text(value)) for key, value in settings.items()}
    texts["init"] = describe_given_weights(run.experiment) or texts["init"]
    cells = [
        f"<td class='muted'>{escape(declared[key].label)}</td>{_format_cell('td', texts[key])}"
        for key, value in settings.items()
        if declared[key].applies(settings) and value != ()
    ]
    rows = "".join(f"<tr>{''.join(cells[at : at + 3])}</tr>" for at in range(0, len(cells), 3))
    yield f"<table width='100%'>{rows}</table>"
    if control := run.experiment.control:
        values = control.values()
        shown = [key for key, setting in control.declared().items() if setting.applies(values)]
        yield _paragraph(
            tr("The loop: {settings}.", settings="; ".join(f"{key} {as_text(values[key])}" for key in shown))
        )
    yield _paragraph(rate_in_words(run), "muted")
    for change in edits_in_words(run.experiment):
        yield _paragraph(tr("Changed in mid-run: {change}.", change=change))


def _data(run: Run, number: Number) -> Iterator[str]:
    data, network = run.data, run.network
    some = slice(0, data.samples if data.samples <= MOST_SAMPLES else 10)
    P, shown_inputs = data.P[:, some], min(len(data.P), MOST_COLUMNS - 3)
    columns: list[tuple[str, Iterable[object]]] = [(tr("sample"), range(1, P.shape[1] + 1))]
    columns += zip(data.inputs[:shown_inputs], P.tolist(), strict=False)
    columns += [("…", ["…"] * P.shape[1])] * (shown_inputs < len(data.P))
    if data.labels:
        columns.append((data.targets[0], data.sample_labels(some).tolist()))
    else:
        columns += zip(data.targets[:3], data.T[:, some].tolist(), strict=False)
    if network.has_classes:
        columns.append((tr("answer"), network.classify(P).tolist()))
    elif network.taught:
        columns += zip(("a1", "a2", "a3"), network.predict(P).tolist(), strict=False)
    yield _table([name for name, _ in columns], zip(*(values for _, values in columns), strict=True), number)
    if P.shape[1] < data.samples:
        yield _paragraph(tr("The first {shown} of {n:,} samples.", shown=P.shape[1], n=data.samples), "muted")
    yield from (_paragraph(note, "muted") for note in data.notes + run.experiment.notes)


def _steps(run: Run, number: Number) -> Iterator[str]:
    lines = 0
    for step in replayed(run, 1, min(run.history.reached, 8)):
        rows = [
            f"<tr><td width='70' class='muted'>{escape(phase.title) * (not index)}</td>"
            f"<td>{escape(in_one_line(*pieces(line, number)))}</td></tr>"
            for phase in run.experiment.rule_at(step.number - 1).explain(step)
            for index, line in enumerate(phase.formulas)
        ]
        yield f"<p><b>{tr('Step {number:,}', number=step.number)}</b></p><table width='100%'>{''.join(rows)}</table>"
        lines += len(rows) + 1
        if lines + len(rows) > STEP_LINES:  # another would not fit
            break
    note = tr("Each step computes n, a and e from the weights before its update.")
    yield _paragraph(note, "muted") if lines else _paragraph(tr("No step has been made."))


def _weights(run: Run, number: Number) -> Iterator[str]:
    yield _paragraph(formula(run.network, short=True), "muted")
    for name, array in needed_arrays(run.network).items():
        yield _format_column_vector(name, array, number) if array.ndim == 1 else _matrix(name, array, number)


def _format_column_vector(name: str, vector: Array, number: Number) -> str:
    elements = [*map(number, vector[:MAX_VECTOR_LENGTH])]
    if len(vector) > MAX_VECTOR_LENGTH:
        name += tr(" ({size}; its corner. An export has all of it.)", size=size_text(vector[:, None]))
        elements.append("…")
    return _paragraph(f"{name} = {elements[0] if len(elements) == 1 else f'[{"; ".join(elements)}]'}")


def _matrix(name: str, array: Array, number: Number) -> str:
    corner = array[:MOST_ROWS, :MOST_COLUMNS]
    cut = tr(" ({size}; its corner. An export has all of it.)", size=size_text(array)) * (corner.shape != array.shape)
    if corner.size <= MOST_COLUMNS and not cut:
        return _paragraph(f"{name} = {in_one_line(piece(array, number))}")
    return _paragraph(f"{name}{cut} =") + _table([], corner.tolist(), number)


def _paragraph(text: str, style: str = "") -> str:
    return f"<p class='{style}'>{escape(text)}</p>" if text else ""


def _format_cell(tag: str, text: str, alignment: str = "left") -> str:
    """Qt breaks the text of a narrow cell at any character, which would split a number."""
    if NUMBER.fullmatch(text):
        return f"<{tag} align={alignment} class='number'>{text}</{tag}>"
    return f"<{tag} align={alignment}>{escape(text if len(text) <= 70 else text[:69] + '…')}</{tag}>"


def _table(header: Sequence[object], rows: Iterable[Iterable[object]], number: Number) -> str:
    def line(tag: str, cells: Iterable[object]) -> str:
        texts = (number(each) if isinstance(each, float) else str(each) for each in cells)
        return f"<tr>{''.join(_format_cell(tag, text, 'right') for text in texts)}</tr>"

    head = f"<thead>{line('th', header)}</thead>" * bool(header)
    return f"<table class='grid' cellspacing='0'>{head}{''.join(line('td', row) for row in rows)}</table>"
