"""Simulated sounds and images. `noise` is the standard deviation on the wave or the grey, as a share of its own."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.random import Generator as Random

from nnsim.core.arrays import Array
from nnsim.core.limits import check_cells
from nnsim.core.messages import tr
from nnsim.core.progress import carry_on
from nnsim.data.dataset import Dataset
from nnsim.data.features import Features, Recording
from nnsim.data.media import sampled

RATE, SIDE = 8000, 64
_VOWELS = ((730, 1090, 2440), (270, 2290, 3010), (530, 1840, 2480), (570, 840, 2410), (300, 870, 2240))
"""The resonances of the mouth in a, i, e, o and u, in Hz."""


def _resonance(pitch: float, width: float, hertz: np.ndarray) -> np.ndarray:
    return pitch**2 / (pitch**2 - hertz**2 + 1j * width * hertz)


def mill(number: int, random: Random) -> tuple[Array, float]:
    """Lumps of coal strike a drum. Larger ones ring lower; how full the mill is changes the loudness."""
    size, hertz = round(random.uniform(5, 50), 1), np.fft.rfftfreq(RATE // 2, 1 / RATE)
    strikes = random.normal(size=RATE // 2) * (random.random(RATE // 2) < 0.2)
    pitch = 3200 * (5 / size) ** 0.8
    rattle = np.fft.irfft(np.fft.rfft(strikes) * (_resonance(pitch, pitch / 4, hertz) * hertz / pitch + 0.5))
    motor = np.sin(2 * np.pi * (100 * np.arange(RATE // 2) / RATE + random.random()))
    return 0.04 * 2 ** random.uniform(-1.5, 1.5) * rattle / rattle.std() + 0.03 * motor, size


def speech(number: int, random: Random) -> tuple[Array, None]:
    """A vowel: pulses of the vocal cords, at a gliding pitch, through the resonances of the mouth."""
    along, hertz = np.linspace(0, 1, 2048), np.fft.rfftfreq(2048, 1 / RATE)
    pitch = random.uniform(100, 200) * (1 + random.uniform(-0.15, 0.15) * along)
    pulses = np.diff(np.floor(pitch.cumsum() / RATE), prepend=0)
    mouth = np.prod([_resonance(each * random.uniform(0.93, 1.07), 90, hertz) for each in _VOWELS[number % 5]], axis=0)
    wave = np.fft.irfft(np.fft.rfft(pulses - pulses.mean()) * mouth / (1 + 1j * hertz / 300))
    return 0.5 * wave / np.abs(wave).max() * np.sqrt(np.sin(np.pi * along).clip(0)), None


def paper(number: int, random: Random) -> tuple[Array, float]:
    """A surface lit from the side. Smooth paper has lower and finer bumps; the lamp's brightness varies."""
    smoothness = round(20 * 15 ** random.random(), 1)
    squares = np.add.outer(np.fft.fftfreq(SIDE) ** 2, np.fft.fftfreq(SIDE) ** 2)
    bumps = np.fft.ifft2(np.fft.fft2(random.normal(size=(SIDE, SIDE))) * np.exp(-squares * 300 / smoothness**0.5)).real
    slope = np.gradient(bumps, axis=1)
    return random.uniform(0.4, 0.7) * (1 + 0.7 * smoothness**-0.5 * slope / slope.std()), smoothness


def ridges(number: int, random: Random) -> tuple[Array, str]:
    """Prints of six fingers, each with its own ridges, pressed a little out of place and more or less hard."""
    finger = np.random.default_rng(number % 6)  # the same six people under every seed
    centre, stretch, slant = finger.uniform(-0.3, 0.3, 2), finger.uniform(0.6, 1.4), finger.uniform(-0.5, 0.5)
    place = (centre + random.normal(0, 0.05, 2))[:, None, None]
    y, x = np.mgrid[-1 : 1 : SIDE * 1j, -1 : 1 : SIDE * 1j] - place
    phase = 16 * np.hypot(x * stretch + slant * y, y / stretch) + finger.uniform(0, 2 * np.pi)
    return 0.5 + random.uniform(0.15, 0.35) * np.cos(phase), "ABCDEF"[number % 6]


class Source(NamedTuple):
    make: Callable[[int, Random], tuple[Array, object]]
    rate: int
    target: str = ""

    def data(self, count: int, noise: float, random: Random, features: Features) -> Dataset:
        check_cells(count * SIDE**2)
        recordings, T = [], []
        for number in range(count):
            clean, target = self.make(number, random)
            values = random.normal(clean, noise * clean.std()).clip(-1 if self.rate else 0, 1)
            recordings.append(Recording(str(number + 1), values.shape, self.rate, values.view))
            T.append(target)
            carry_on()
        targets, names = (np.array([T]), [self.target]) if self.target else (None, [])
        return sampled(recordings, targets, names, features, has_classes=isinstance(T[0], str))


SOURCES = {
    "mill": Source(mill, RATE, tr("lump size (mm)")),
    "speech": Source(speech, RATE),
    "paper": Source(paper, 0, tr("smoothness (s)")),
    "ridges": Source(ridges, 0, tr("finger")),
}
