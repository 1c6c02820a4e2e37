"""Every pair of kind and rule, each with a small experiment."""

import numpy as np

import nnsim
from nnsim.configuration.options import choices
from nnsim.network.kinds import KINDS

_random = np.random.default_rng(4)
P = _random.uniform(-1, 1, (2, 40))
CURVE, RING = np.sin(2 * P[:1]) * P[1:], 1.0 * (np.hypot(*P) < 0.75)
PATTERNS = _random.choice([-1.0, 1.0], (9, 4))


def started(kind, rule=None, **settings):
    traits = KINDS[kind]
    samples = (P, RING) if traits.classifies else (P, CURVE) if traits.takes_any_data else (PATTERNS,)
    return nnsim.start(*samples, kind=kind, rule=rule, **{"epochs": 6} | settings)


PAIRS = [(kind, rule) for kind in KINDS for rule in choices(started(kind).experiment)["rule"]]
