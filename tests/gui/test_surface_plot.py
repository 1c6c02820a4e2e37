from pathlib import Path

import numpy as np

from nnsim.editing import layer_edits
from nnsim.network.network import Weight

COMPARE_RULES = str(Path(__file__).parents[1] / "cases" / "compare-rules.toml")


def show_surface(user):
    panel = user.window.surface
    user.turn_to(panel)
    panel.settle()
    return panel


def test_surface_of_kept_runs_has_free_axes_whole_paths_and_the_true_minimum(open_window):
    user = open_window(COMPARE_RULES)
    panel = show_surface(user)
    surface, indices = panel.surface, [user.sees.network.index(weight) for weight in panel.pair]
    assert panel.first.choices == ["W1(1,1)", "W2(1,1)"]
    for run in user.sees.experiment.kept:
        path = run.path[1][:, indices]
        assert ((path > (surface.x[0], surface.y[0])) & (path < (surface.x[-1], surface.y[-1]))).all()
    np.testing.assert_allclose(surface.minimum, [10, 1, 0], atol=1e-9)  # the weights that generated T
    assert panel.caption.text().startswith("★ Lowest SSE found in view: 0.")


def test_freezing_an_axis_replaces_it(open_window):
    user = open_window("adaline-overdetermined")
    panel = show_surface(user)
    assert panel.caption.text().startswith("★ Lowest SSE: ")
    user.window.desk.edit("", layer_edits.switch_frozen, Weight(0, 0, 0))
    user.wait()
    assert "this network has 1" in panel.caption.text()
    user.choose("undo")
    panel.settle()
    assert panel.pair == (Weight(0, 0, 0), Weight(0, 0, 1))


def test_a_diverging_kept_run_does_not_set_the_range(open_window):
    assert show_surface(open_window("adaline-three-rates")).surface.x[-1] < 20
