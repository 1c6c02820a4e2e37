"""The commands. Their flags come from the declared settings."""

import io
import json
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from nnsim import api, exporters
from nnsim.analysis import inverse
from nnsim.analysis import sweep as sweeping
from nnsim.analysis.diagnostics import examine
from nnsim.cli import reports
from nnsim.cli.failures import DIVERGED, INTERRUPTED, handle_failures
from nnsim.control.settings import Control
from nnsim.core.errors import InputError, in_file
from nnsim.core.language import LANGUAGES
from nnsim.core.messages import tr
from nnsim.core.progress import watching
from nnsim.core.settings import Flag, Several, as_text
from nnsim.data.features import Features
from nnsim.exporters.to_csv import csv_text
from nnsim.io import project
from nnsim.io.choosing import Columns
from nnsim.io.examples import examples as built_in
from nnsim.io.overwrite import check_replaceable
from nnsim.io.paths import check_suffix, expanded
from nnsim.io.sources import is_project, load
from nnsim.training.breakpoints import Breakpoint, read_breakpoint
from nnsim.training.run import END, Run
from nnsim.training.settings import declarations


class Commands(click.Group):
    """Anything that is not a command is something to open in the window."""

    def parse_args(self, context: click.Context, words: list[str]) -> list[str]:
        own = {*self.commands, *(flag for option in self.get_params(context) for flag in option.opts)}
        if not words or words[0] not in own:
            words = ["window", *words]
        with handle_failures():  # --help and --version print here
            return super().parse_args(context, words)

    def invoke(self, context: click.Context) -> Any:
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8")  # Windows would pipe in a code page that lacks η
        with handle_failures(), watching(_so_far(tr("reading"))):
            return super().invoke(context)


class WithSettings(click.Command):
    """A command with a flag for every setting, those of rules that were defined later included."""

    def get_params(self, context: click.Context) -> list[click.Parameter]:
        known = {parameter.name for parameter in self.params}
        for key, setting in (Columns.declared() | Features.declared() | declarations() | Control.declared()).items():
            if key not in known:
                domain = setting.domain
                alone = isinstance(domain.each if isinstance(domain, Several) else domain, Flag)
                self.params.append(
                    click.Option(
                        [f"--{key.replace('_', '-')}"],
                        metavar="VALUE",
                        help=f"{setting.help} [{domain.describe()}; {as_text(setting.default)}]",
                        **({"is_flag": False, "flag_value": "true"} if alone else {}),  # type: ignore[arg-type]
                    )
                )
        if "weights" not in known:
            words = tr("Start from the weights in an export: .json, .csv, .npz or .mat. Their scaling comes along.")
            self.params.append(click.Option(["--weights"], metavar="FILE", help=words))
        return super().get_params(context)


def json_flag(command: Callable[..., None]) -> Callable[..., None]:
    return click.option("--json", "as_json", is_flag=True, help=tr("Print JSON."))(command)


def force_flag(command: Callable[..., None]) -> Callable[..., None]:
    text = tr("Replace the output file even if nnsim did not write it, or it was modified since.")
    return click.option("--force", is_flag=True, help=text)(command)


@click.group(
    "nnsim",
    cls=Commands,
    subcommand_metavar="[SOURCE] | COMMAND …",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    help=tr(
        "Simulate classical neural networks, step by step. With no command, open the window.\n\n"
        "SOURCE is a data file, a folder of sounds or images, an experiment (.toml), a project (.nnsim) or the name "
        "of an example."
    ),
)
@click.option(  # listed here, and read by __main__
    "--language", type=click.Choice(LANGUAGES), expose_value=False, help=tr("English or Chinese, with any command.")
)
@click.version_option(package_name="nnsim")
def main() -> None:
    pass


@main.command(cls=WithSettings, hidden=True, help=tr("Open the window."))
@click.argument("source", required=False)
def window(source: str | None, **flags: str | None) -> None:
    from nnsim.gui.app import launch

    launch(source, _given(flags))


@main.command(help=tr("List the built-in examples."))
@json_flag
def examples(as_json: bool) -> None:
    found = built_in().values()
    if as_json:
        _print_json([{"name": each.name, "title": each.title, "kind": each.kind} for each in found])
    else:
        click.echo(reports.table([(each.name, each.title) for each in found]))


@main.command(cls=WithSettings, help=tr("Train to the end, and print the result."))
@click.argument("source")
@click.option("-o", "--output", metavar="OUT.nnsim", help=tr("Save the trained project."))
@click.option(
    "--until", metavar="BREAKPOINT", help=tr("Stop at: change, rise, 'epoch 5', 'sample 3', or 'W1(1,2) > 0.5'.")
)
@force_flag
@json_flag
def train(source: str, output: str | None, until: str | None, force: bool, as_json: bool, **flags: str | None) -> None:
    if output:
        project.check_name(output)
        _check_output(output, force)
    run = load(source, **_given(flags))
    breakpoint = None if until is None else read_breakpoint(until, run.experiment)
    known = examine(run.record)
    for line in reports.remarks(run, known):
        click.echo(line, err=True)
    _finish(run, breakpoint)
    if breakpoint and not run.breakpoint:
        click.echo(tr("Note: the run ended before it came to the breakpoint."), err=True)
    if output:
        project.save(run, output, overwrite=force)
    if as_json:
        _print_json(reports.result(run))
    else:
        click.echo(reports.result_text(run, known))
    sys.exit({"diverged": DIVERGED, "interrupted": INTERRUPTED}.get(run.stop or "", 0))


@main.command(cls=WithSettings, help=tr("Show what was read, the settings that were chosen, and any findings."))
@click.argument("source")
@json_flag
def inspect(source: str, as_json: bool, **flags: str | None) -> None:
    run = load(source, **_given(flags))
    if as_json:
        _print_json(reports.inspection(run))
    else:
        click.echo(reports.inspection_text(run))


@main.command(cls=WithSettings, help=tr("Train for each value of one setting or two, and rank them by validation."))
@click.argument("source")
@click.option(
    "--vary",
    multiple=True,
    required=True,
    metavar="KEY=A,B,…",
    help=tr("A setting and its values; once or twice. Put ; between values that are lists: 'hidden=8;8,8'."),
)
@click.option("--seeds", default="1", metavar="N", help=tr("Train each with so many seeds, from --seed on."))
@click.option("--threads", metavar="N", help=tr("How many runs go at once; by default, one on each core."))
@json_flag
def sweep(source: str, vary: tuple[str, ...], seeds: Any, threads: Any, as_json: bool, **flags: str | None) -> None:
    values = {key.strip().replace("-", "_"): text for key, _, text in (each.partition("=") for each in vary)}
    if len(values) < len(vary):
        raise InputError(tr("vary: the same setting is named twice."))
    run = load(source, **_given(flags))
    for line in reports.remarks(run, []):
        click.echo(line, err=True)
    with watching(_so_far(tr("training"))):
        result = sweeping.sweep(run, values, seeds, threads)
    if as_json:
        _print_json(reports.sweep_result(result))
    else:
        click.echo(reports.sweep_text(result))


@main.command(cls=WithSettings, help=tr("Write a PDF of a project as it was saved, or of anything else once trained."))
@click.argument("source")
@click.argument("output", metavar="OUT.pdf")
@force_flag
def report(source: str, output: str, force: bool, **flags: str | None) -> None:
    from nnsim.gui.app import write_report

    check_suffix(output, ".pdf")
    _check_output(output, force)
    run = load(source, **_given(flags))
    needs_training = not is_project(source) or bool(_given(flags))
    if needs_training:
        _finish(run)
    write_report(run, output, overwrite=force, offscreen=True)
    if needs_training and run.stop == "interrupted":
        sys.exit(INTERRUPTED)


@main.command(help=tr("Apply a trained project to the rows of a file, or to sounds or images, and print CSV."))
@click.argument("trained", metavar="TRAINED.nnsim")
@click.argument("data")
@click.option("--flag", is_flag=True, help=tr("Add a column that names the inputs outside their training range."))
@click.option("--ahead", default=0, metavar="N", help=tr("Forecast so many rows past the end of a series."))
@click.option("--inputs", metavar="VALUE", help=tr("The column for each input, in order, if their names differ."))
@click.option("--sheet", metavar="VALUE", help=Columns.declared()["sheet"].help)
@click.option("--header", metavar="VALUE", help=Columns.declared()["header"].help)
@click.option("--encoding", metavar="VALUE", help=Columns.declared()["encoding"].help)
@click.option("--missing", metavar="VALUE", help=Columns.declared()["missing"].help)
@click.option("--variables", metavar="VALUE", help=tr("The variable of a MATLAB or NumPy file that holds the inputs."))
@click.option("--orientation", metavar="VALUE", help=Columns.declared()["orientation"].help)
def predict(trained: str, data: str, flag: bool, ahead: int, **flags: str | None) -> None:
    from nnsim.io.applying import applied, opened_for_answers

    run, choice = _trained(trained), Columns(**_given(flags))
    with in_file(data):
        answers = applied(run.network, run.data, opened_for_answers(Path(data)), choice, ahead)
    for note in answers.notes:
        click.echo(note, err=True)
    click.echo(csv_text(answers.rows(flag)), nl=False, color=True)


@main.command(
    help=tr("Write a trained project's network as arrays (.json, .csv, .npz, .mat) or code (.py, .m, .c, .onnx).")
)
@click.argument("trained", metavar="TRAINED.nnsim")
@click.argument("output", metavar="OUT.ext")
@click.option("--single", is_flag=True, help=tr("Single precision, for .c and .onnx."))
@force_flag
def export(trained: str, output: str, single: bool, force: bool) -> None:
    exporters.export(_trained(trained).network, output, single=single, overwrite=force)


@main.command(help=tr("Write a sound as a trained project gives it back through its narrow layer."))
@click.argument("trained", metavar="TRAINED.nnsim")
@click.argument("output", metavar="OUT.wav")
@click.option("--sound", metavar="IN.wav", help=tr("The sound to rebuild; by default, the project's own samples."))
@force_flag
def rebuild(trained: str, output: str, sound: str | None, force: bool) -> None:
    api.rebuild(_trained(trained), output, sound, overwrite=force)


@main.command(help=tr("Search for the inputs with which a trained project gives wanted outputs."))
@click.argument("trained", metavar="TRAINED.nnsim")
@click.option("--want", multiple=True, required=True, metavar="OUTPUT=VALUE", help=tr("A number, min or max."))
@click.option(
    "--bound", multiple=True, metavar="INPUT=LOW:HIGH", help=tr("In place of its training range; or one value.")
)
@click.option("--total", metavar="VALUE", help=tr("What the inputs have to add up to."))
@click.option(
    "--among",
    multiple=True,
    metavar="INPUT",
    help=tr("An input that counts in the total; by default, all continuous inputs."),
)
@json_flag
def search(
    trained: str,
    want: tuple[str, ...],
    bound: tuple[str, ...],
    total: str | None,
    among: tuple[str, ...],
    as_json: bool,
) -> None:
    bounds = {name: text.split(":") for name, text in _by_name(bound).items()}
    found = inverse.search(_trained(trained).network, _by_name(want), bounds, total, among or None)
    if not found.reached:
        click.echo(tr("Within these bounds the network gives no such outputs. These come nearest."), err=True)
    if as_json:
        _print_json(asdict(found))
    else:
        click.echo(reports.search_text(found))


def _given(flags: dict[str, str | None]) -> dict[str, Any]:
    return {key: value for key, value in flags.items() if value is not None}


def _by_name(pairs: tuple[str, ...]) -> dict[str, str]:
    """A name such as colour=green has an = of its own."""
    return {name: value for name, _, value in (pair.rpartition("=") for pair in pairs)}


def _check_output(output: str, force: bool) -> None:
    """Reject an output path before training, so that no training time is lost."""
    if not expanded(output).resolve().parent.is_dir():
        raise InputError(tr("{place}: there is no such folder.", place=Path(output).parent))
    check_replaceable([output], overwrite=force)


def _trained(source: str) -> Run:
    if not is_project(source):
        raise InputError(
            tr("{source} is not a project. Make one with: nnsim train {source} -o OUT.nnsim", source=source)
        )
    run = load(source)
    if run.stop == "diverged" or (run.stop is None and run.steps == 0):
        click.echo(tr("Warning: the run in {source} diverged or has not started.", source=source), err=True)
    return run


def _so_far(doing: str) -> Callable[[float], None]:
    """Says once a second how far long work has come."""
    due = time.monotonic() + 1

    def report(share: float) -> None:
        nonlocal due
        if share and time.monotonic() > due:
            due = time.monotonic() + 1
            click.echo(f"{doing}: {share:.0%}", err=True)

    return report


def _finish(run: Run, breakpoint: Breakpoint | None = None) -> None:
    """Train, reporting progress once a second. Ctrl-C ends the run and keeps its result."""
    due = time.monotonic() + 1
    try:
        while run.approach(END, breakpoint):
            if time.monotonic() > due:
                due += 1
                click.echo(reports.progress(run), err=True)
    except KeyboardInterrupt:
        run.interrupt()


def _print_json(value: object) -> None:
    click.echo(json.dumps(value, allow_nan=False))
