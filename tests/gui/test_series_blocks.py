import numpy as np
import pandas as pd

import nnsim


def test_several_series_are_plotted_one_after_another(open_window):
    dates = np.tile(pd.date_range("2026-01-01", periods=40), 2)
    frame = pd.DataFrame({"date": dates, "y": np.arange(80) + 0.5})
    plot = open_window(nnsim.load(frame, lags="1").finish()).window.over_time
    plot.settle()
    target = plot.chart.traces[0]
    assert (np.diff(target.x) > 0).all() and (np.diff(target.y) > 0).all()
