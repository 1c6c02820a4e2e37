"""The project file: a zip of an experiment's description, its arrays, and its run's position and history."""

import json
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from nnsim.control.settings import PD, Control
from nnsim.core.arrays import Array, frozen, matrix
from nnsim.core.errors import InputError, in_file
from nnsim.core.limits import MAX_CELLS
from nnsim.core.messages import tr
from nnsim.core.numbers import number
from nnsim.data.coding import Coding, coded
from nnsim.data.dataset import Dataset
from nnsim.data.features import COMPONENTS, Extractor, Features
from nnsim.data.metadata import Metadata
from nnsim.data.series import lagged, unlagged
from nnsim.editing.comparing import MOST_KEPT, reopened, set_aside
from nnsim.io.atomic import replacing
from nnsim.io.description import described, parsed, settings_of
from nnsim.io.overwrite import PROJECT_SUFFIX, check_replaceable
from nnsim.io.project_migration import migrate_project
from nnsim.network.network import Network
from nnsim.network.recipe import Recipe
from nnsim.network.scaling import Scaling
from nnsim.network.wiring import Wiring, wired
from nnsim.rules import RULES
from nnsim.rules.problem import Problem
from nnsim.rules.state import STOPS, State, trace
from nnsim.training.experiment import Edit, Experiment
from nnsim.training.history import History
from nnsim.training.run import Run
from nnsim.training.settings import DefaultsMode, Training, Usage

SUFFIX = PROJECT_SUFFIX
MOST_BYTES = 3 * 8 * MAX_CELLS
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    AttributeError,
    MemoryError,
    OverflowError,
    RuntimeError,
)
"""What reading a damaged archive may raise."""
_SAMPLES = ("data/P", "data/T")
_SHARED = (*_SAMPLES, "media/pixels")
_STEP_ARRAYS = ("samples", "n", "a", "delta", "e", "numbers")
_CLOCK_NUMBERS = (
    "sse",
    "validation",
    "test",
    "stopping_error",
    "ceiling",
    "best_score",
    "best_sse",
    "best_epoch",
    "rate",
    "batch",
)

Reader = Callable[[str], np.ndarray]


def check_name(path: str | PathLike[str]) -> None:
    if Path(path).suffix.lower() != SUFFIX:
        raise InputError(tr("{name}: the name of a project ends in {suffix}.", name=Path(path).name, suffix=SUFFIX))


def save(run: Run, path: str | PathLike[str], comment: str = "", *, overwrite: bool = False) -> None:
    """Write the experiment and the run, as it stands, to a .nnsim file.

    An existing project is replaced. Any other kind of file is replaced only with `overwrite`.
    """
    if not isinstance(run, Run):
        raise InputError(tr("save takes a run. To write a network alone, use export."))
    check_name(path)
    check_replaceable([path], overwrite=overwrite)
    members = _members(run)
    for place, kept in enumerate(run.experiment.kept, 1):
        own = _members(reopened(kept))
        # Samples that it shares with the main run are stored once.
        shared = [name for name in _SHARED if np.array_equal(own.get(name, ()), members.get(name, ()))]
        members |= {f"kept/{place}/{name}": each for name, each in own.items() if name not in shared}
    with replacing(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.comment = comment.encode()
        for name, content in members.items():
            if isinstance(content, str):
                archive.writestr(name, content)
            else:
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, content, allow_pickle=False)


def _members(run: Run) -> dict[str, str | np.ndarray]:
    import tomli_w

    experiment, history, data, network = run.experiment, run.history, unlagged(run.data), run.experiment.network
    # The present, and the furthest point, from which a run that was wound back can go on.
    states = {state.step: state for state in (history.latest(history.reached), run.checkpoint)}
    (epochs, errors), (steps, weights) = history.curve.filled(), history.path.filled()
    arrays: dict[str, np.ndarray] = {"data/P": data.P, "data/T": data.T, **_named("start", network, network.flat)}
    arrays |= {"curve/epochs": epochs, "curve/sse": errors, "path/steps": steps}
    arrays["path/weights"] = weights[:, network.places] if weights.size else weights
    if run.data.roles is not None:
        arrays["split/roles"] = run.data.roles
    if data.times is not None:
        arrays["series/times"] = data.times
    metadata = data.metadata
    per_sample = {"lines": metadata.lines, "timestamps": metadata.timestamps}
    per_sample |= {f"groups/{number}": codes for number, codes in enumerate(metadata.group_codes.values(), 1)}
    arrays |= {f"metadata/{name}": array for name, array in per_sample.items() if array is not None}
    if extractor := data.extractor:
        media = {"groups": data.groups, "pixels": data.pixels, "mean": extractor.mean, "axes": extractor.axes}
        arrays |= {f"media/{name}": array for name, array in media.items() if array is not None}
    span = network.tiling.span if network.tiling else None
    scalings = {"input_scaling": network.input_scaling, "output_scaling": network.output_scaling, "tiling": span}
    for name, scaling in scalings.items():
        if scaling:
            arrays |= {f"{name}/offset": scaling.offset, f"{name}/scale": scaling.scale}
    for edit in experiment.edits:
        if edit.weights is not None:
            arrays |= _named(f"edits/{edit.step}", network, edit.weights)
    for step, state in states.items():
        for name, flat in _like_weights(state, experiment).items():
            arrays |= _named(f"steps/{step}/{name}", network, flat)
        arrays |= {f"steps/{step}/{name}": getattr(state, name) for name in _STEP_ARRAYS}
    facts = {
        "labels": data.labels,
        "tabular": data.tabular,
        "stamps": data.stamps,
        "feeds_clock": data.feeds_clock,
        "orientation": data.orientation,
        "metadata": {
            "is_measured": metadata.is_measured,
            "declared_task": metadata.declared_task,
            "missing_markers": metadata.missing_markers,
            "line_unit": metadata.line_unit,
            "has_dates": metadata.has_dates,
            "arrays": [name for name in ("lines", "timestamps") if per_sample[name] is not None],
            "group_columns": list(metadata.group_codes),
        },
        "defaults_mode": experiment.defaults_mode.value,
        "stops_per_target": experiment.stops_per_target,
        "features": extractor and extractor.settings.given(),
        "recordings": data.recordings,
        "data_notes": data.notes,
        "notes": experiment.notes,
        "chosen": sorted(experiment.chosen),
        "coding": network.coding and asdict(network.coding),
        "edits": [{"step": edit.step, "settings": edit.rule.values()} for edit in experiment.edits],
        "origin": experiment.origin,
        "kept": len(experiment.kept),
        "step": run.steps,
        "stop": run.stop,
        "reached": history.reached,
        "overflow": history.overflow,
        "steps": {step: _clock_facts(state) for step, state in states.items()},
    }
    return {
        "experiment.toml": tomli_w.dumps(described(experiment), multiline_strings=True),
        "run.json": json.dumps(facts, ensure_ascii=False, indent=1, allow_nan=False),
        **arrays,
    }


def open_project(path: Path) -> Run:
    """The run where it was saved. Nothing is trained again."""
    with in_file(path):
        try:
            with zipfile.ZipFile(path) as archive:
                return _read(archive)
        except InputError:
            raise
        except DAMAGE as error:
            raise InputError(tr("This is not a whole nnsim project ({cause}).", cause=error)) from None


def _read(archive: zipfile.ZipFile) -> Run:
    if sum(member.file_size for member in archive.infolist()) > MOST_BYTES:
        raise InputError(tr("It unpacks to over the limit of {limit:,} bytes.", limit=MOST_BYTES))

    names, lineage = set(archive.namelist()), object()

    def stored(name: str) -> np.ndarray:
        with archive.open(f"{name}.npy") as member:
            array: np.ndarray = np.lib.format.read_array(member, allow_pickle=False)
        _require(np.isfinite(array).all(), name)
        return array

    @cache
    def samples(name: str) -> Array:
        array = stored(name)
        return frozen(matrix(array, name[-1]) if len(array) or name.endswith("P") else array)

    def run_in(folder: str) -> Run:
        def read(name: str) -> np.ndarray:
            if name in _SHARED:
                return samples(folder + name if f"{folder}{name}.npy" in names else name)
            return stored(folder + name)

        description = parsed(archive.read(f"{folder}experiment.toml"))
        facts = json.loads(archive.read(f"{folder}run.json"))
        migrate_project(description, facts, read("data/P").shape[1])
        folders = {name.removeprefix(folder).rpartition("/")[0] for name in names if name.startswith(folder)}
        count = facts.get("kept", 0)
        _require(0 <= count <= (0 if folder else MOST_KEPT), "kept")  # a kept run keeps none of its own
        kept = tuple(set_aside(run_in(f"kept/{place + 1}/")) for place in range(count))
        experiment = replace(_experiment(description, facts, read, folders), kept=kept, lineage=lineage)
        history = _history(experiment, facts, read)
        _require(facts["step"] in history.saved, "step")
        run = Run(experiment, history, facts["step"])
        run.interrupted = facts["stop"] == "interrupted"
        return run

    return run_in("")


def _experiment(
    description: Mapping[str, Any], facts: Mapping[str, Any], read: Reader, folders: set[str]
) -> Experiment:
    settings = settings_of(description)
    control = Control(**description["control"]) if "control" in description else None
    data = _dataset(description, facts, read, folders)
    data = replace(data, loop=control if control and control.teacher == PD else None)
    usage, recipe, training = Usage.of(settings).fitted_to(data), Recipe.of(settings), Training.of(settings)
    coding = facts["coding"] and Coding(**facts["coding"] | {"labels": tuple(facts["coding"]["labels"])})
    network = wired(_with_scalings(recipe.build(data, coding), read, folders), **Wiring.of(settings).values())
    network = network.with_flat(_flat("start", network, read))
    rule = RULES[training.rule]
    edits = tuple(
        Edit(
            int(edit["step"]),
            rule(**edit["settings"]),
            _flat(folder, network, read) if (folder := f"edits/{edit['step']}") in folders else None,
        )
        for edit in facts["edits"]
    )
    experiment = Experiment(
        Problem(network, data),
        network,
        usage,
        recipe,
        training,
        rule.of(settings),
        edits,
        frozenset(facts["chosen"]),
        description["title"],
        description["lesson"],
        tuple(facts["notes"]),
        control=control,
        origin=number(facts.get("origin", 0)),
        defaults_mode=DefaultsMode(facts["defaults_mode"]),
        stops_per_target=bool(facts["stops_per_target"]),
    )
    batches = {experiment.plan().batch, *(experiment.plan(edit.step).batch for edit in edits)}
    _require(rule.suits(network) and len(batches) == 1, "rule")
    return experiment


def _dataset(description: Mapping[str, Any], facts: Mapping[str, Any], read: Reader, folders: set[str]) -> Dataset:
    P, T = map(read, _SAMPLES)
    inputs, targets = (tuple(map(str, description["data"][key])) for key in ("input_names", "target_names"))
    data = Dataset(
        P,
        T,
        inputs,
        targets,
        labels=tuple(facts["labels"]),
        notes=tuple(facts["data_notes"]),
        tabular=facts["tabular"],
        stamps=bool(facts.get("stamps")),
        feeds_clock=bool(facts.get("feeds_clock")),
        orientation=str(facts.get("orientation", "")),
    )
    _require((len(data.inputs), len(data.outputs), data.samples) == (len(P), len(T), T.shape[1]), "data")
    if "metadata" in facts:
        data = replace(data, metadata=_read_metadata(facts["metadata"], read, data.samples))
    if "series" in folders:
        times = read("series/times").astype(np.intp).reshape(data.samples)
        _require(times[0] >= 0 and (np.diff(times) > 0).all() and times[-1] <= MAX_CELLS, "series")
        data = replace(data, times=times)
    if facts.get("features"):
        data = _with_media(data, facts, read)
    usage = Usage.of(settings_of(description))
    data = lagged(data, usage.lags)
    if data.series:
        data = coded(data, usage.task)[0]
    if "split" in folders:
        roles = read("split/roles").astype(np.int8).reshape(data.samples)
        _require(roles.min() == 0 and roles.max() <= 2, "split")
        data = replace(data, roles=roles)
    return data


def _read_metadata(facts: Mapping[str, Any], read: Reader, sample_count: int) -> Metadata:
    def read_array(name: str, dtype: type) -> Any:
        return read(f"metadata/{name}").astype(dtype).reshape(sample_count)

    _require(facts["line_unit"] in ("line", "row", "sample") or "lines" not in facts["arrays"], "metadata")
    return Metadata(
        is_measured=bool(facts["is_measured"]),
        declared_task=str(facts["declared_task"]),
        missing_markers=tuple(map(str, facts["missing_markers"])),
        line_unit=facts["line_unit"],
        lines=read_array("lines", np.intp) if "lines" in facts["arrays"] else None,
        timestamps=read_array("timestamps", float) if "timestamps" in facts["arrays"] else None,
        has_dates=bool(facts["has_dates"]),
        group_codes={
            str(name): read_array(f"groups/{number}", np.intp) for number, name in enumerate(facts["group_columns"], 1)
        },
    )


def _with_scalings(network: Network, read: Reader, folders: set[str]) -> Network:
    def scaling(name: str, rows: int) -> Any:
        if name not in folders:
            return None
        return Scaling(read(f"{name}/offset").reshape(rows), read(f"{name}/scale").reshape(rows))

    return replace(
        network,
        input_scaling=scaling("input_scaling", len(network.inputs)),
        output_scaling=scaling("output_scaling", len(network.outputs)),
        tiling=network.tiling and replace(network.tiling, span=scaling("tiling", len(network.inputs))),
    )


def _with_media(data: Dataset, facts: Mapping[str, Any], read: Reader) -> Dataset:
    extractor, pixels = Extractor(Features(**facts["features"])), None
    if extractor.settings.features == COMPONENTS:
        width = extractor.width
        extractor = extractor.with_axes(
            read("media/mean").reshape(width), read("media/axes").reshape(len(data.P), width)
        )
        pixels = read("media/pixels").reshape(width, data.samples)
    groups = read("media/groups").astype(np.intp).reshape(data.samples)
    _require(groups.min() >= 0 and set(data.inputs) <= set(extractor.names), "media")
    recordings = tuple(map(str, facts["recordings"]))
    return replace(data, extractor=extractor, recordings=recordings, groups=groups, pixels=pixels)


def _history(experiment: Experiment, facts: Mapping[str, Any], read: Reader) -> History:
    history, network, plan = Run(experiment).history, experiment.network, experiment.plan()
    epochs, steps = read("curve/epochs"), read("path/steps")
    _require(all(marks[0] == 0 and (np.diff(marks) > 0).all() for marks in (epochs, steps)), "history")
    history.curve = trace(
        epochs, read("curve/sse").reshape(len(epochs), history.curve.rows.shape[1]), history.curve.density
    )
    weights = np.zeros((len(steps), history.path.rows.shape[1]))
    if weights.size:
        weights[:, network.places] = read("path/weights")
    history.path = trace(steps, weights, history.path.density)
    history.reached = int(facts["reached"])
    history.overflow = None if facts["overflow"] is None else int(facts["overflow"])
    for step, numbers in facts["steps"].items():
        state = history.saved[int(step)] = experiment.blank_state()
        clock = state.clock[0]
        clock["step"], clock["epoch"] = int(step), int(step) // plan.steps_per_epoch
        clock["ended"] = STOPS.index(numbers["ended"])
        for name in _CLOCK_NUMBERS:
            clock[name] = numbers[name]
        for name, flat in _like_weights(state, experiment).items():
            flat[:] = _flat(f"steps/{step}/{name}", network, read)
        for name in _STEP_ARRAYS:
            getattr(state, name)[:] = read(f"steps/{step}/{name}")
        _require(
            0 <= state.step <= history.reached and 0 <= state.samples.min() <= state.samples.max() < plan.samples,
            "steps",
        )
    return history


def _like_weights(state: State, experiment: Experiment) -> dict[str, Array]:
    memory = {f"memory/{name}": row for name, row in zip(experiment.rule.memory, state.memory, strict=True)}
    return {"weights": state.weights, "before": state.before, "best": state.best} | memory


def _clock_facts(state: State) -> dict[str, Any]:
    clock = state.clock[0]
    return {name: clock[name].item() for name in _CLOCK_NUMBERS} | {"ended": STOPS[clock["ended"]]}


def _named(folder: str, network: Network, flat: Array) -> dict[str, Array]:
    return {f"{folder}/{name}": array for name, array in network.with_flat(flat).arrays().items()}


def _flat(folder: str, network: Network, read: Reader) -> Array:
    filled = network.with_weights({})
    for name, array in filled.arrays().items():
        array[...] = read(f"{folder}/{name}").reshape(array.shape)
    if "memory" in folder or folder.endswith("before"):  # these need not be weights that the layers could have
        return filled.flat
    return filled.with_weights({}).flat  # which checks them


def _require(sound: object, part: str) -> None:
    if not sound:
        raise ValueError(part)
