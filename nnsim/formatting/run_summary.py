"""A run's end and its results, in words."""

from nnsim.core.messages import glossed, sentences, tr
from nnsim.core.numbers import shown
from nnsim.formatting.run_labels import labels
from nnsim.formatting.scores import format_baseline, format_score, format_score_title
from nnsim.training.metrics import METRICS, Metrics, get_ranking_key, get_ranking_set
from nnsim.training.record import Record
from nnsim.training.run import Run


def why_stopped(run: Run) -> str:
    """One sentence; empty while the run goes on."""
    epochs = tr("{n:,} epoch", "{n:,} epochs", n=run.epochs)
    endings = {
        None: "",
        "goal": tr("Reached the error goal after {epochs}.", epochs=epochs),
        "epochs": tr("Stopped at the limit of {epochs}, short of the error goal.", epochs=epochs)
        if run.experiment.training.goal
        else tr("Stopped at the limit of {epochs}.", epochs=epochs),
        "solved": tr("Solved in one step.", "Finished after {n:,} steps.", n=run.steps),
        "converged": tr("Converged after {epochs}: no step lowers the error further.", epochs=epochs),
        "validation": tr("Stopped after {epochs}: validation no longer improved.", epochs=epochs),
        "diverged": tr("Diverged at step {step:,}: the error grew without bound.", step=run.steps),
        "interrupted": tr("Interrupted after {epochs}.", epochs=epochs),
    }
    if run.breakpoint:
        why = run.breakpoint.why(run.experiment)
        endings["breakpoint"] = tr("Breakpoint at step {step:,}: {why}.", step=run.steps, why=why)
    best = tr("Kept the best weights, from epoch {epoch:,}.", epoch=run.best_epoch) if run.returns_best else ""
    return sentences(endings[run.stop], best)


def rate_in_words(run: Run) -> str:
    """The rate as a number, beside its limit where it has one."""
    experiment = run.experiment
    if (limit := experiment.rule_at(run.steps).stable_rate(experiment.posed(run.steps))) is None:
        return ""
    numbers = {"rate": shown(experiment.plan(run.steps).rate), "limit": shown(limit[0])}
    return (
        tr("η = {rate}, stable below {limit}", **numbers)
        if limit[1]
        else tr("η = {rate}, safe below {limit}", **numbers)
    )


def compared(record: Record, metrics: dict[str, Metrics]) -> list[list[str | float]]:
    """A header, a row for each kept run, and one for this. Test samples are no way to choose, so they are left out."""
    kept = record.experiment.kept
    runs, every = [*kept, record], [*(each.metrics for each in kept), metrics]
    set_name = get_ranking_set([metrics])
    key = get_ranking_key(metrics[set_name])
    has_score = set_name != "train" or key != "rmse"  # that would only repeat the SSE

    def format_row(name: str, run: Record, own: Metrics) -> list[str | float]:
        value = own.get(key)
        score = "" if value is None else format_score(key, value) if METRICS[key].is_fraction else value
        scores = [score] if has_score else []
        return [name, shown(run.steps / run.steps_per_epoch, 2), run.sse, *scores, glossed(run.stop or "")]

    names = labels([each.experiment for each in runs])
    titles = (
        [sentences(format_score_title(set_name, key), format_baseline(metrics[set_name], key))] if has_score else []
    )
    return [
        [tr("settings"), tr("epochs"), record.network.measure.title, *titles, tr("stop")],
        *map(format_row, names, runs, (each.get(set_name, {}) for each in every), strict=True),
    ]
