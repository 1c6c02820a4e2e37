"""Scores as text, each beside its baseline."""

from collections.abc import Mapping

from nnsim.core.messages import listed, sentences, tr
from nnsim.core.numbers import shown
from nnsim.data.dataset import get_set_title
from nnsim.training.metrics import METRICS, Metrics, get_baseline_key, get_held_out_set

MAX_LISTED_ROWS = 40


def format_score(key: str, value: float | None) -> str:
    if value is None:
        return "–"
    if not METRICS[key].is_fraction:
        return shown(value)
    return format_percentage(value)


def format_percentage(fraction: float) -> str:
    return f"{shown(100 * fraction, 2)}%"


def format_score_title(set_name: str, key: str) -> str:
    return tr("{set} {metric}", set=get_set_title(set_name), metric=METRICS[key].title)


def format_baseline(metrics: Metrics, key: str) -> str:
    """Return the baseline of a score in parentheses; empty if it has none."""
    if not (baseline := get_baseline_key(metrics, key)):
        return ""
    # After an RMSE, "mean: 6.3" would be read as the target's mean.
    title = tr("baseline") if baseline == "baseline_rmse" else METRICS[baseline].title
    return tr("({title}: {value})", title=title, value=format_score(baseline, metrics[baseline]))


def format_scores(metrics: Metrics, is_brief: bool = False) -> str:
    """Return one set's scores on one line. Several targets get an R² each, since their errors do not add up."""
    if len(targets := metrics.get("per_target", {})) > 1:
        key = "rmse" if "last_value_rmse" in metrics else "r2"
        scores = (
            sentences(tr("{name}: {text}", name=name, text=format_score(key, own[key])), format_baseline(own, key))
            for name, own in targets.items()
        )
        return tr("{metric} of {scores}", metric=METRICS[key].title, scores=listed(scores, 4))
    return listed(
        sentences(METRICS[key].title, format_score(key, metrics[key]), format_baseline(metrics, key))
        for key in _select_keys(metrics, is_brief)
        if metrics[key] is not None
    )


def format_status(metrics: Mapping[str, Metrics]) -> str:
    """Return one short line: the held-out scores first, if there are any, and then the training set's."""
    held_out = get_held_out_set(metrics)
    return "  ".join(
        tr(
            "{part}: {scores}.",
            part=get_set_title(name).capitalize(),
            scores=format_scores(metrics[name], is_brief=True),
        )
        for name in ([held_out, "train"] if held_out else ["train"])
    )


def tabulate_scores(metrics: Mapping[str, Metrics]) -> list[list[str]]:
    """Return a header and a row for each set, or for each set and target if there are several."""
    first = metrics["train"]
    target_names = list(first.get("per_target", {}))[:MAX_LISTED_ROWS]
    keys = [each for key in _select_keys(first, is_brief=False) for each in (key, get_baseline_key(first, key)) if each]
    titles = [
        tr("baseline ({title})", title=METRICS[key].title) if _is_baseline(key) else METRICS[key].title for key in keys
    ]
    if len(target_names) > 1:
        header = ["", tr("target"), *titles]
        rows = [
            ([get_set_title(name), target], own["per_target"][target])
            for target in target_names
            for name, own in metrics.items()
        ]
    else:
        header, rows = ["", *titles], [([get_set_title(name)], own) for name, own in metrics.items()]
    return [header, *([*labels, *(format_score(key, own.get(key)) for key in keys)] for labels, own in rows)]


def tabulate_classes(metrics: Mapping[str, Metrics]) -> list[list[str]]:
    """Return a header and a row for each class, on the held-out set. Empty for regression or without such a set."""
    if not (name := get_held_out_set(metrics)) or "per_class" not in metrics[name]:
        return []
    rows = [
        [label, *(format_percentage(own[key]) for key in ("precision", "recall", "f1")), f"{own['support']:,}"]
        for label, own in list(metrics[name]["per_class"].items())[:MAX_LISTED_ROWS]
    ]
    return [[tr("class ({set})", set=get_set_title(name)), tr("precision"), tr("recall"), "F1", tr("samples")], *rows]


def _is_baseline(key: str) -> bool:
    return any(key in metric.baselines for metric in METRICS.values())


def _select_keys(metrics: Metrics, is_brief: bool) -> list[str]:
    hidden = {"mae", "balanced_accuracy", "auc"} if is_brief else set()
    if "last_value_rmse" in metrics:  # R² flatters any forecast of a slow series
        hidden.add("r2")
    return [key for key in METRICS if key in metrics and key not in hidden and not _is_baseline(key)]
