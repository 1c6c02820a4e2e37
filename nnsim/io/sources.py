"""Open whatever a user names: a data, experiment or project file, or an example."""

from collections.abc import Mapping
from dataclasses import replace
from difflib import get_close_matches
from os import PathLike
from pathlib import Path
from typing import Any

from nnsim.configuration.resolve import resolve_experiment
from nnsim.control.settings import Control
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.core.settings import AUTO
from nnsim.data.features import Features
from nnsim.data.frames import is_frame, read_frame
from nnsim.editing.control_edits import change_control
from nnsim.editing.edits import change, set_arrays
from nnsim.io import project
from nnsim.io.choosing import Columns
from nnsim.io.examples import examples
from nnsim.io.experiment import read_experiment
from nnsim.io.paths import expanded
from nnsim.io.reading import make_table_options, read_samples
from nnsim.io.weights import Weights, read_weights
from nnsim.rules import RULES
from nnsim.training.run import Run
from nnsim.training.settings import checked

Source = str | PathLike[str]


def located(source: Source) -> Path:
    path = expanded(source)
    if path.is_file():
        return path
    if str(source) in examples():
        return examples()[str(source)].path
    if path.exists():
        return path
    near = get_close_matches(str(source), examples(), 1, cutoff=0.7)
    raise InputError(
        tr("{source}: there is no such file or example. Did you mean {near}?", source=source, near=near[0])
        if near
        else tr("{source}: there is no such file or example.", source=source)
    )


def is_project(source: Source) -> bool:
    return Path(source).suffix.lower() == project.SUFFIX


def is_data(source: Source) -> bool:
    return not is_project(source) and located(source).suffix.lower() != ".toml"


def title_of(path: Path) -> str:
    return path.resolve().name if path.is_dir() else path.stem


def load_frame(frame: object, targets: object, weights: Weights, settings: Mapping[str, Any]) -> Run:
    """Return a run on a DataFrame. Without `targets`, which pair with its rows, it holds the target column too."""
    from nnsim.configuration.samples import build_dataset

    choice = Columns.of(settings)
    choice.refuse(*Columns.declared().keys() - {"inputs", "targets", "missing"})
    settings = {key: value for key, value in settings.items() if key not in Columns.declared()}
    data = build_dataset(read_frame(frame, targets), make_table_options(choice, settings))
    return Run(resolve_experiment(data, settings, read_weights(weights)))


def load(source: Source | object, *, weights: Weights = None, **settings: Any) -> Run:
    """Open a file, an example or a DataFrame. A project is where it was saved, and anything else at step 0.

    Keywords are the keys of the experiment file, and take the place of the file's own.
    """
    if is_frame(source):
        return load_frame(source, None, weights, settings)
    if not isinstance(source, str | PathLike):
        raise InputError(tr("source: give a path, an example's name or a DataFrame. Arrays go to start or train."))
    path, loop = located(source), Control.pick(settings)
    choices = Columns.pick(settings) | Features.pick(settings) | loop
    settings = {key: value for key, value in settings.items() if key not in choices}
    changes, weights = checked(settings), read_weights(weights)
    if is_data(path):
        if loop:
            raise InputError(tr("{key}: this is a setting of a control loop, and a data file has none.", key=min(loop)))
        data, network = read_samples(path, Columns.of(choices), Features.of(choices), changes)
        experiment = resolve_experiment(data, settings, weights) if weights else network.resolve(data, changes)
        return Run(replace(experiment, title=title_of(path)))
    if is_project(path):
        Columns.of(choices).refuse()
        Features.of(choices).refuse()
        run = project.open_project(path)
        if loop:
            run = run.revised(change_control(run, loop))
    else:
        run = Run(read_experiment(path, choices, changes))
        if "rule" in changes and RULES[changes["rule"]].exact:  # it is named at the start, not switched to
            settings = dict.fromkeys(run.experiment.chosen & {"split", "scale"}, AUTO) | settings
    # A new limit or goal lets a project go on; any other change applies from the start.
    if weights or settings.keys() - {"epochs", "goal", "picture"}:
        run.seek(0)
    if settings:
        run = run.revised(change(run, settings))
    return run.revised(set_arrays(run, weights)) if weights else run
