import numpy as np
import pytest

import nnsim
from nnsim.analysis.surface import Landscape
from nnsim.editing import edits
from nnsim.network.network import Weight


@pytest.mark.parametrize("name", ["adaline-association", "perceptron-cube-two-outputs"])
def test_the_surface_is_the_sse_with_those_two_weights(name):
    run, pair = nnsim.load(name), (Weight(0, 0, 1), Weight(0, 1, 3))
    surface = Landscape(run.experiment.problem).surface(run.network, pair, np.zeros((1, 2)), None)

    def sse(*values):
        return run.revised(edits.set_weights(run, dict(zip(pair, values, strict=True)))).sse

    assert surface.sse[7, 30] == pytest.approx(sse(surface.x[30], surface.y[7]))
    assert surface.minimum[2] == pytest.approx(sse(*surface.minimum[:2]))
    assert surface.minimum[2] <= surface.sse.min()


def test_the_lowest_point_is_no_higher_than_the_present_one():
    """A trained network lies in a valley that is narrower than the grid."""
    run, pair = nnsim.load("sensor-calibration").finish(), (Weight(0, 0, 0), Weight(0, 0, 1))
    here = run.network.layers[0].Wb[:1]
    surface = Landscape(run.experiment.problem).surface(
        run.network, pair, np.vstack([here - 0.37, here + np.array([7, 3])]), None
    )
    assert surface.minimum[2] <= run.sse * (1 + 1e-9) < surface.sse.min()
