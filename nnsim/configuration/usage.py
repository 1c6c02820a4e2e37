"""The data stage: clean and delay the samples, and resolve the task and the split."""

from dataclasses import replace

import numpy as np

from nnsim.configuration.missing import MIN_SENTINEL_SIZE, describe_marker, find_sentinels
from nnsim.configuration.request import Request
from nnsim.configuration.task import infer_task
from nnsim.core.arrays import ROUNDING, Array, Indices, frozen
from nnsim.core.blocks import row_range
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, quoted, tr
from nnsim.core.numbers import exact
from nnsim.core.settings import NONE
from nnsim.data.coding import CLASSIFY, FIT, Coding, as_typed, coded, two_values
from nnsim.data.dataset import Dataset
from nnsim.data.media import with_components
from nnsim.data.repeats import group_repeats
from nnsim.data.series import lagged
from nnsim.data.split import INPUTS, MIN_GROUP_COUNT, RANDOM, TIME, USUAL_SHARES, get_groups, split_samples
from nnsim.data.table import MAX_CODE_COUNT, cited
from nnsim.network.kinds import KINDS, Kind
from nnsim.training.cross_validation import MIN_CROSS_VALIDATED_SAMPLES
from nnsim.training.settings import DefaultsMode, Usage

MAX_TEXTBOOK_SAMPLES = 30
"""Up to this many samples are all trained on, so that a hand calculation agrees."""
MIN_REPLICATED_POINTS, MAX_REPLICATE_COUNT = 5, 10
MIN_SPLIT_GROUPS = 20
"""With fewer groups, a test set would hold one or two, so they are cross-validated instead."""


def drop_sentinel_samples(data: Dataset) -> Dataset:
    """For arrays of measurements, which pass through no table: leave out the samples with a value such as −9999."""
    if data.samples <= MAX_TEXTBOOK_SAMPLES:
        return data
    is_missing, notes = np.zeros(data.samples, bool), []
    for names, matrix in (data.inputs, data.P), (data.outputs, data.T):
        if matrix.size and max(-matrix.min(), matrix.max()) >= MIN_SENTINEL_SIZE:
            for name, row, *extremes in zip(names, matrix, *row_range(matrix), strict=True):
                for sentinel in find_sentinels(row, extremes):
                    is_missing |= row == sentinel
                    notes.append(describe_marker(exact(sentinel), [quoted(name)]))
    if not notes or is_missing.all():
        return data
    notes.append(tr("Left out for a missing value: {lines}.", lines=cited(np.flatnonzero(is_missing) + 1, "sample")))
    kept = np.flatnonzero(~is_missing)
    return replace(data.taken(kept), times=kept, notes=(*data.notes, *notes))


def prepare_samples(data: Dataset, request: Request) -> Dataset:
    """Return the samples with numeric classes as they were typed, and with the delays applied."""
    lags = request.settings.get("lags", NONE)
    if data.extractor and lags != NONE:
        raise InputError(tr("lags: samples from sounds or images are no series that could be delayed."))
    if not data.series:
        data = replace(data, P=_remove_rounding_noise(data.P), T=_remove_rounding_noise(data.T))
    return lagged(as_typed(data), lags)


def resolve_defaults_mode(data: Dataset, kind: Kind, request: Request) -> DefaultsMode:
    if request.defaults_mode:
        return request.defaults_mode
    # Zeros that nothing calls for are the start of a hand calculation.
    if request.weights or starts_from_zeros(kind, request):
        return DefaultsMode.TEXTBOOK
    if data.samples > MAX_TEXTBOOK_SAMPLES:
        return DefaultsMode.MEASURED
    # A typed learning rate is meant for the typed numbers.
    is_table = (
        data.metadata.is_measured and data.samples >= MIN_CROSS_VALIDATED_SAMPLES and "rate" not in request.settings
    )
    return DefaultsMode.SMALL_TABLE if is_table and kind.needs_targets else DefaultsMode.TEXTBOOK


def starts_from_zeros(kind: Kind, request: Request) -> bool:
    return request.settings.get("init") == "zeros" and "zeros" not in (kind.starts[0], request.rule.start)


def solves_on_all_samples(kind: Kind, request: Request) -> bool:
    """Whether the user asked for the plain least-squares solution of one layer."""
    return request.solves_directly and (kind.depths == range(1) or request.settings.get("hidden") == ())


def resolve_usage(
    data: Dataset, kind: Kind, mode: DefaultsMode, request: Request
) -> tuple[Usage, Dataset, Coding | None]:
    """Return the usage settings, the samples coded and split by them, and the coding of the classes."""
    given = request.settings
    is_split = kind.needs_targets and mode is DefaultsMode.MEASURED
    is_split &= bool(data.series) or not solves_on_all_samples(kind, request)
    split_by = given.get("split_by") or _resolve_split_method(data)
    if is_split and data.metadata.is_measured and split_by not in (RANDOM, TIME) and data.roles is None:
        groups = get_groups(data, split_by)
        is_split = groups is None or len(np.unique(groups)) >= MIN_SPLIT_GROUPS
    task = _resolve_task(data, kind, request)
    defaults = {"task": task, "split": USUAL_SHARES if is_split else NONE, "split_by": split_by}
    usage = Usage.of(defaults | given).fitted_to(data)
    _check_task(kind, data, usage.task)
    if usage.split == NONE and usage.split_by != INPUTS:
        get_groups(data, usage.split_by)  # so that an unknown column is reported now
    data, coding = coded(data, usage.task)
    split = split_samples(data, usage.split, usage.split_by, coding, usage.data_seed)
    if request.export:
        return usage, request.export.features_for(split), coding
    return usage, split if split.roles is data.roles else with_components(split), coding


def _resolve_task(data: Dataset, kind: Kind, request: Request) -> str:
    if kind.classifies and len(data.T):
        return CLASSIFY
    is_short_and_typed = not data.tabular and not data.labels and data.samples <= MAX_TEXTBOOK_SAMPLES
    if kind.name == "adaline" and is_short_and_typed and len(data.T) and not two_values(data.T):
        return FIT
    return infer_task(data.one_of_each())


def _resolve_split_method(data: Dataset) -> str:
    if data.series:
        return TIME
    # A few repeats of an identifier do not outweigh the time order.
    for name, groups in data.metadata.group_codes.items():
        if data.metadata.timestamps is None or 2 * len(np.unique(groups)) <= data.samples:
            return name
    codes = group_repeats(data.P) if data.groups is None and data.samples > MIN_GROUP_COUNT else None
    if codes is None or codes.max() + 1 < MIN_REPLICATED_POINTS:
        return RANDOM if data.metadata.timestamps is None else TIME
    points = data.P[:, np.unique(codes, return_index=True)[1]]
    if data.metadata.timestamps is None:
        is_design = _is_balanced(codes) and two_values(points) is None
        return INPUTS if is_design or _are_continuous(points) else RANDOM
    # Replicates that were run in random order would be on both sides of any moment.
    are_scattered = np.mean(np.diff(codes) == 0) < 0.2
    return INPUTS if are_scattered and _is_balanced(codes) and _are_continuous(points) else TIME


def _is_balanced(codes: Indices) -> bool:
    """Whether nearly all points have the same few replicates, as those of a designed experiment do."""
    point_counts = np.bincount(np.bincount(codes))
    return bool(2 <= point_counts.argmax() <= MAX_REPLICATE_COUNT and point_counts.max() >= 0.8 * point_counts.sum())


def _are_continuous(points: Array) -> bool:
    """Whether distinct points come from inputs with many values, as opposed to so few that points must repeat."""
    log_combination_count = 0.0
    for row in points:
        values, counts = np.unique(row, return_counts=True)
        if len(values) > MAX_CODE_COUNT:
            return True
        fractions = counts / counts.sum()
        log_combination_count -= float(fractions @ np.log(fractions))  # the input's entropy
    # The points are a small part of the combinations that the inputs' values make.
    return bool(log_combination_count > np.log(10 * points.shape[1]))


def _remove_rounding_noise(matrix: Array) -> Array:
    """Make a row constant if it varies only by rounding, which scaling would blow up to unit variance."""

    def is_flat(rows: Array) -> np.ndarray:
        return np.asarray(np.ptp(rows, axis=1) <= ROUNDING * np.abs(rows[:, 0]))

    rows = [row for row in np.flatnonzero(is_flat(matrix[:, :32])) if np.ptp(matrix[row]) and is_flat(matrix[[row]])]
    if not rows:
        return matrix
    cleaned = np.array(matrix)
    cleaned[rows] = np.sort(matrix[rows], axis=1)[:, [matrix.shape[1] // 2]]
    return frozen(cleaned)


def _check_task(kind: Kind, data: Dataset, task: str) -> None:
    if kind.needs_targets and not kind.echoes and not len(data.T):
        others = listed(name for name, other in KINDS.items() if other.echoes or not other.needs_targets)
        raise InputError(
            tr(
                "kind: {kind} learns from targets, and there is no T. {others} need none.",
                kind=kind.name,
                others=others,
            )
        )
    if kind.classifies and task == FIT:
        raise InputError(tr("task: the kind {kind} can only classify. To fit, use adaline.", kind=kind.name))
