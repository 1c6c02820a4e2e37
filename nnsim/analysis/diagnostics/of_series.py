"""A forecast that is no better than the last value."""

from collections.abc import Iterator

from nnsim.analysis.diagnostics.finding import Finding, starting_over
from nnsim.analysis.forecast import forecast, is_forecaster
from nnsim.core.messages import tr
from nnsim.core.numbers import shown
from nnsim.data.dataset import part_titles
from nnsim.training.record import Record
from nnsim.training.run import UNFINISHED


def no_skill(record: Record) -> Iterator[Finding]:
    data = record.experiment.data
    if record.stop in (*UNFINISHED, "diverged") or not is_forecaster(record.network, data):
        return
    result = forecast(record.network, data, free=False)
    own, last = result.errors().values()
    if result.has_skill or own is None or last is None:
        return
    words = {"part": part_titles()[result.part], "own": shown(own), "last": shown(last)}
    if own < 0.9 * last:
        text = tr(
            "The RMSE is {own} against the last value's {last}, but on so few {part} samples that may be luck.", **words
        )
        yield Finding("skill-unsure", text, warning=False)
    else:
        text = tr(
            "The forecast shows no skill: on the {part} samples its RMSE is {own}, and the last value's {last}.",
            **words,
        )
        linear = starting_over(tr("Try a linear forecast"), kind="adaline", rule="least-squares")
        yield Finding("no-skill", text, (linear,) * (len(record.network.layers) > 1))
