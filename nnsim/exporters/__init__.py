"""Write a network in a form that other programs read. One file to a format."""

from collections.abc import Callable, Mapping
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from nnsim.core.errors import InputError, in_file
from nnsim.core.messages import listed, tr
from nnsim.exporters import to_csv, to_json, to_mat, to_npz
from nnsim.exporters.code import to_c, to_matlab, to_onnx, to_python
from nnsim.io.checksum import add_checksum
from nnsim.io.overwrite import write_files
from nnsim.io.paths import expanded
from nnsim.network.network import Network


class Format(NamedTuple):
    title: str
    files: Callable[..., Mapping[str, str | bytes]]
    """From a network and a name to what each suffix's file holds."""
    has_single: bool = False
    side_suffixes: tuple[str, ...] = ()


FORMATS = {
    ".json": Format(tr("JSON"), to_json.files),
    ".csv": Format(tr("Spreadsheet text"), to_csv.files),
    ".npz": Format(tr("NumPy arrays"), to_npz.files),
    ".mat": Format(tr("MATLAB or Octave data"), to_mat.files),
    ".py": Format(tr("Python module"), to_python.files),
    ".m": Format(tr("MATLAB or Octave function"), to_matlab.files),
    ".c": Format(tr("C function"), to_c.files, has_single=True, side_suffixes=(".h",)),
    ".onnx": Format(tr("ONNX graph"), to_onnx.files, has_single=True),
}


def get_side_files(path: Path) -> list[Path]:
    """Return the other files that an export to `path` writes."""
    form = FORMATS.get(path.suffix.lower())
    return [path.with_suffix(suffix) for suffix in form.side_suffixes] if form else []


def rendered(network: Network, name: Path, single: bool = False) -> Mapping[str, str | bytes]:
    if (form := FORMATS.get(name.suffix.lower())) is None:
        raise InputError(tr("An export's name ends in one of {suffixes}.", suffixes=listed(FORMATS)))
    if single and not form.has_single:
        suffixes = listed(suffix for suffix, other in FORMATS.items() if other.has_single)
        raise InputError(tr("Single precision is for {suffixes}.", suffixes=suffixes))
    return form.files(network, name.stem, single=True) if single else form.files(network, name.stem)


def export(network: Network, path: str | PathLike[str], *, single: bool = False, overwrite: bool = False) -> None:
    """Write the network in the format that the name's suffix stands for. C and ONNX can be in `single` precision.

    Without `overwrite`, only files that nnsim wrote and that are unmodified are replaced. That includes a C header.
    """
    if not isinstance(network, Network):
        raise InputError(tr("export takes a network, such as run.network."))
    path = expanded(path)
    with in_file(path):
        (_, main), *companions = rendered(network, path, single).items()
    files = {path: main} | {path.with_suffix(suffix): text for suffix, text in companions}
    encoded = {each: contents.encode() if isinstance(contents, str) else contents for each, contents in files.items()}
    write_files({each: add_checksum(contents, each.suffix) for each, contents in encoded.items()}, overwrite=overwrite)
