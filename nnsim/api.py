"""What `import nnsim` offers: start a run from Python, examine it, branch from it, or show it."""

from contextlib import nullcontext
from os import PathLike
from typing import Any

from nnsim.analysis import forecast as forecasting
from nnsim.analysis.control import Comparison, compared_loops
from nnsim.analysis.diagnostics import Finding, examine
from nnsim.analysis.inverse import search as search
from nnsim.analysis.sweep import sweep as sweep
from nnsim.configuration.resolve import resolve_experiment
from nnsim.configuration.usage import drop_sentinel_samples
from nnsim.core.errors import InputError as InputError
from nnsim.core.errors import in_file, placed
from nnsim.core.settings import NONE, Whole
from nnsim.data.dataset import counted, dataset, evaluated
from nnsim.data.frames import is_frame, read_frame
from nnsim.editing import comparing, control_edits
from nnsim.exporters import export as export
from nnsim.io.choosing import Columns
from nnsim.io.paths import expanded
from nnsim.io.project import save as save
from nnsim.io.sources import load as load
from nnsim.io.sources import load_frame
from nnsim.io.weights import Weights, read_weights
from nnsim.network.network import Network as Network
from nnsim.training import cross_validation
from nnsim.training.cross_validation import DEFAULT_FOLD_COUNT
from nnsim.training.metrics import Metrics
from nnsim.training.run import Run, train_network
from nnsim.training.settings import Usage, checked


def start(P: object, T: object = None, *, weights: Weights = None, **settings: Any) -> Run:
    """A run at step 0. An array has a column for each sample, and a DataFrame a row.

    Keywords are the keys of the experiment file.
    """
    if is_frame(P):
        return load_frame(P, T, weights, settings if T is not None else {"targets": NONE} | settings)
    if is_frame(T) and P is None:
        return load_frame(T, None, weights, settings)
    usage = Usage.of(checked(settings))
    P, T = evaluated(P, T, usage.data_seed)
    data = counted(T) if P is None and usage.lags != NONE else dataset(P, T)
    data = data if weights else drop_sentinel_samples(data)
    return Run(resolve_experiment(data, settings, read_weights(weights)))


def train(P: object, T: object = None, *, weights: Weights = None, **settings: Any) -> Run:
    """A finished run: `start`, then `finish`."""
    return start(P, T, weights=weights, **settings).finish()


def cross_validate(run: Run, folds: int = DEFAULT_FOLD_COUNT) -> Metrics:
    """Return the metrics of the out-of-fold predictions of a run's settings, over all its samples.

    Each of the `folds` folds is trained from new initial weights, with its own scaling. The folds follow `split_by`.
    """
    try:
        fold_count = int(Whole(2).read(folds))
    except InputError as cause:
        raise placed("folds", cause) from None
    return cross_validation.cross_validate(run.experiment, fold_count, train_network)


def findings(run: Run) -> list[Finding]:
    """Why the run fails or will fail, and what else is worth knowing of it."""
    return examine(run.record)


def branch(run: Run, **settings: Any) -> Run:
    """A run that goes on from this one's present step with other settings, and has this one among its kept runs."""
    return run.revised(comparing.branch(run, settings))


def kept(run: Run) -> list[Run]:
    """The runs that are kept beside this one."""
    return [comparing.reopened(each) for each in run.experiment.kept]


def close_loop(run: Run) -> Comparison:
    """The responses of the teacher and of the network, on the loop's own programme."""
    return compared_loops(run.experiment, run.network)


def relabel(run: Run) -> Run:
    """A run from the present weights, with the teacher's labels for the states that they reach among its samples."""
    return run.revised(control_edits.relabel(run))


def forecast(run: Run) -> forecasting.Forecast:
    """The outputs over the final part of a series."""
    return forecasting.forecast(run.network, run.data)


def predict(run: Run, source: Any, ahead: int = 0, **choices: Any) -> list[list[object]]:
    """What `nnsim predict` prints: a header, and the answer to each row, sound or image of `source`."""
    from nnsim.io.applying import applied, opened_for_answers

    with nullcontext() if is_frame(source) else in_file(source):
        opened = read_frame(source) if is_frame(source) else opened_for_answers(expanded(source))
        return list(applied(run.network, run.data, opened, Columns(**choices), ahead).rows(flagged=False))


def rebuild(
    run: Run, path: str | PathLike[str], sound: str | PathLike[str] | None = None, *, overwrite: bool = False
) -> None:
    """Write a WAV file of a sound, or else of the run's own samples, as the network gives it back.

    Without `overwrite`, only a file that nnsim wrote and that is unmodified is replaced.
    """
    from nnsim.io.media.rebuilding import write_rebuilt

    write_rebuilt(run.network, run.data, path, sound, overwrite=overwrite)


def report(run: Run, path: str | PathLike[str], *, overwrite: bool = False) -> None:
    """Write a PDF of the run as it stands. This loads Qt, but needs no display.

    Without `overwrite`, only a file that nnsim wrote and that is unmodified is replaced.
    """
    from nnsim.gui.app import write_report

    write_report(run, path, overwrite=overwrite)


def show(run: Run) -> None:
    """Open the window on a copy of a run, and return when it is closed."""
    from nnsim.gui.app import launch

    launch(run.copy())
