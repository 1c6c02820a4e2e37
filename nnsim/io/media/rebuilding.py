"""A sound as a network gives it back."""

from io import BytesIO
from os import PathLike

import numpy as np

from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import tr
from nnsim.data.dataset import Dataset
from nnsim.data.features import FRAMES
from nnsim.data.sounds import framed
from nnsim.io.checksum import add_checksum
from nnsim.io.media.decoding import SOUNDS, recording
from nnsim.io.overwrite import write_files
from nnsim.io.paths import check_suffix, expanded
from nnsim.network.network import Network

Name = str | PathLike[str]


def rebuilds_sound(network: Network) -> bool:
    extractor = network.extractor
    whole = extractor and extractor.settings.features == FRAMES and extractor.names == network.inputs
    return bool(whole) and not network.taught


def write_rebuilt(
    network: Network, data: Dataset, path: Name, source: Name | None = None, *, overwrite: bool = False
) -> None:
    """A 16-bit mono WAV file: of `source`, or else of the samples, one after another."""
    from scipy.io import wavfile

    if not (network.extractor and rebuilds_sound(network)):
        raise InputError(tr("Only a network that learns frames of sound without targets can rebuild one."))
    check_suffix(path := expanded(path), ".wav")
    settings, P, length = network.extractor.settings, data.P, data.P.size
    if source is not None:
        check_suffix(source := expanded(source), *SOUNDS)
        with in_file(source):
            if source.resolve() == path.resolve():
                raise InputError(tr("The rebuilt sound would replace its original. Choose another name."))
            wave = network.extractor.wave(recording(source, source.name, ""))
        length = len(wave)
        P = framed(np.pad(wave, (0, settings.frame)), settings.frame)  # so that the last values fill a frame
    rebuilt = np.nan_to_num(network.rebuilt(P)).T.ravel()[:length]
    wavfile.write(made := BytesIO(), settings.sample_rate, (32768 * rebuilt).round().clip(-32768, 32767).astype("<i2"))
    write_files({path: add_checksum(made.getvalue(), ".wav")}, overwrite=overwrite)
