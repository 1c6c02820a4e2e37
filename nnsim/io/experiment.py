"""The experiment file: a description that a person wrote, and the experiment that it sets up."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from nnsim.configuration.given_network import GivenNetwork
from nnsim.configuration.resolve import resolve_experiment
from nnsim.control.settings import Control
from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import tr
from nnsim.core.settings import is_auto
from nnsim.data.dataset import Dataset, counted, dataset, evaluated
from nnsim.data.features import Features
from nnsim.data.generators import Generator
from nnsim.editing.comparing import keep
from nnsim.editing.control_edits import controlled
from nnsim.editing.edits import change
from nnsim.io.choosing import Columns
from nnsim.io.description import parsed, settings_of
from nnsim.io.examples import for_a_lesson, is_example, translated_words
from nnsim.io.paths import expanded
from nnsim.io.reading import read_samples
from nnsim.io.weights import read_weights
from nnsim.training.experiment import Experiment
from nnsim.training.run import Run
from nnsim.training.settings import Usage

_SOURCES = {"P", "T", "file", "generator"}


def read_experiment(path: Path, choices: Mapping[str, Any], changes: Mapping[str, Any]) -> Experiment:
    """`choices` of columns, features and the loop replace the file's. `changes` only bear on how samples are read."""
    with in_file(path):
        description = parsed(path.read_bytes())
        settings = settings_of(description)
        samples = _resolve_target_file(description.get("data", {}), path) | dict(choices)
        if "data_seed" in changes:
            settings["data_seed"] = samples["data_seed"] = changes["data_seed"]
        _refuse_idle_keys(samples, has_control="control" in description)
        weights = _weights(description.get("weights", {}), path)
        if "control" in description:
            experiment = controlled(Control(**description["control"] | Control.pick(choices)), settings, weights)
        else:
            data, network = _read_source(samples, path, settings | dict(changes))
            experiment = resolve_experiment(data, settings, weights) if weights else network.resolve(data, settings)
        title, lesson = str(description.get("title", path.stem)), str(description.get("lesson", ""))
        if is_example(path):
            title, lesson = translated_words(title, lesson)
        experiment = replace(experiment, title=title, lesson=lesson)
        for differences in description.get("compare", ()):
            other = Run(change(Run(experiment), differences)).finish()
            experiment = replace(experiment, kept=keep(other).kept)
    return experiment


def _refuse_idle_keys(samples: Mapping[str, Any], has_control: bool) -> None:
    """Those that mean nothing for the source of the samples."""
    sources = samples.keys() & _SOURCES
    if not sources & {"file", "generator"}:
        Features.of(samples).refuse()
    if "file" not in sources and (sources or has_control):
        Columns.of(samples).refuse()
    if "generator" not in sources and (idle := Generator.pick(samples)):
        raise InputError(tr("{key}: this is a setting of a generator, and [data] names none.", key=min(idle)))
    if has_control and sources:
        raise InputError(tr("The samples come from [control], so [data] cannot have {key}.", key=min(sources)))
    if not has_control and (idle := Control.pick(samples)):
        raise InputError(tr("{key}: this experiment has no [control] section.", key=min(idle)))


def _read_source(samples: Mapping[str, Any], path: Path, settings: Mapping[str, Any]) -> tuple[Dataset, GivenNetwork]:
    if samples.keys() & _SOURCES != {"file"}:
        return _make_samples(samples), GivenNetwork()
    data, network = read_samples(_beside(path, samples["file"]), Columns.of(samples), Features.of(samples), settings)
    return for_a_lesson(data) if is_example(path) else data, network


def _make_samples(samples: Mapping[str, Any]) -> Dataset:
    sources, seed = samples.keys() & _SOURCES, Usage.of(samples).data_seed
    if sources == {"generator"}:
        return Generator.of(samples).data(seed, Features.of(samples))
    if sources in ({"P", "T"}, {"P"}):
        P, T = evaluated(samples["P"], samples.get("T"), seed)
        return dataset(P, T, inputs=_names(samples, "input_names"), targets=_names(samples, "target_names"))
    if sources == {"T"} and "lags" in samples:
        return counted(samples["T"], *_names(samples, "target_names"))
    raise InputError(tr("[data] needs either P (and T, if there is a teacher), or a file, or a generator."))


def _names(samples: Mapping[str, Any], key: str) -> list[str]:
    names = samples.get(key, [])
    return list(map(str, names if isinstance(names, list) else [names]))


def _weights(section: Mapping[str, Any], path: Path) -> dict[str, Any]:
    """Typed arrays take the place of the file's."""
    typed = dict(section)
    if "file" not in typed:
        return typed
    return {**(read_weights(_beside(path, typed.pop("file"))) or {}), **typed}


def _resolve_target_file(section: dict[str, Any], path: Path) -> dict[str, Any]:
    """Make `target_file` relative to the experiment file at `path`, as `file` is."""
    name = section.get("target_file")
    return section if is_auto(name) else section | {"target_file": _beside(path, name)}


def _beside(path: Path, name: object) -> Path:
    return path.parent / expanded(str(name))
