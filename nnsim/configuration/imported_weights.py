"""Starting weights that come from an export, and bring their network's settings and scaling along."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nnsim.core.arrays import matrix
from nnsim.core.errors import InputError
from nnsim.core.messages import listed, tr
from nnsim.core.numbers import cell_text
from nnsim.core.settings import AUTO
from nnsim.data.dataset import Dataset
from nnsim.data.media import with_components, with_extractor
from nnsim.network.network import Network
from nnsim.network.scaling import Scaling

_WEIGHTS = re.compile(r"(?:W|b|C|sigma|shift|dilation)\d+")


def is_export(weights: Mapping[str, object] | None) -> bool:
    return isinstance(weights, Mapping) and "input_offset" in weights


@dataclass(frozen=True)
class Export:
    contents: Mapping[str, Any]

    @classmethod
    def of(cls, contents: Mapping[str, object]) -> Export:
        export = cls(contents)
        try:
            return cls({**json.loads("".join(export.words("info")) or "{}"), **contents})
        except ValueError, TypeError, RecursionError:
            raise InputError(tr("weights: the variable info is damaged.")) from None

    @property
    def weights(self) -> dict[str, object]:
        return {name: self.contents[name] for name in self.contents if _WEIGHTS.fullmatch(name)}

    @property
    def settings(self) -> dict[str, str]:
        pairs = (pair.partition("=") for pair in "".join(self.words("settings")).split())
        return {"activations": ",".join(self.words("activations")) or AUTO} | {key: value for key, _, value in pairs}

    def words(self, name: str) -> list[str]:
        """In the form that every format can give back."""
        cells = np.ravel(np.array(self.contents.get(name, []), object)).tolist()
        return [cell_text(cell).removeprefix("'") for cell in cells]

    def fitted(self, network: Network) -> Network:
        """The network with this export's scaling."""
        self._check_order("inputs", list(network.inputs))
        self._check_order("classes", list(network.labels))
        tiling = network.tiling and replace(network.tiling, span=self._scaling("grid", len(network.inputs)))
        inputs, outputs = (
            scaling if scaling.offset.any() or (scaling.scale != 1).any() else None
            for scaling in (self._scaling("input", len(network.inputs)), self._scaling("output", len(network.outputs)))
        )
        return replace(network, input_scaling=inputs, output_scaling=outputs, tiling=tiling)

    def features_for(self, data: Dataset) -> Dataset:
        """The samples, with the principal components that these weights were trained on."""
        extractor, theirs = data.extractor, "".join(self.words("features"))
        if not (extractor and theirs):
            return with_components(data)
        if theirs != extractor.words:
            words = {"theirs": theirs, "ours": extractor.words}
            raise InputError(tr("weights: they are for {theirs}, and these samples have {ours}.", **words))
        if extractor.axes is None:
            return data
        mean, axes = (matrix(self.contents.get(name, []), name) for name in ("component_mean", "component_axes"))
        if axes.shape != extractor.axes.shape or mean.size != axes.shape[1]:
            raise InputError(tr("weights: their components do not fit these images."))
        return with_extractor(data, extractor.with_axes(mean.ravel(), axes))

    def _scaling(self, end: str, rows: int) -> Scaling:
        parts = []
        for name in f"{end}_offset", f"{end}_scale":
            if name not in self.contents:
                raise InputError(tr("weights: {name} is missing.", name=name))
            parts.append(matrix(self.contents[name], name).ravel())
            if len(parts[-1]) != rows:
                words = {"name": name, "given": len(parts[-1]), "wanted": rows}
                raise InputError(tr("weights: {name} has {given} numbers, but these samples need {wanted}.", **words))
        if (np.abs(parts[1]) < 1e-200).any():
            raise InputError(tr("weights: {name} holds a 0.", name=name))
        return Scaling(*parts)

    def _check_order(self, key: str, names: list[Any]) -> None:
        """Other names may stand for the same things, but not the same names, in any letter case, in other places."""
        theirs, ours = self.words(key), Export({key: names}).words(key)
        alike = {name.casefold(): place for place, name in enumerate(theirs)}
        exact = {name: place for place, name in enumerate(theirs)}
        places = [exact.get(name, alike.get(name.casefold(), place)) for place, name in enumerate(ours)]
        if places != list(range(len(ours))) and theirs != ours:
            words = {"key": key, "theirs": listed(theirs), "ours": listed(ours)}
            raise InputError(tr("weights: they are for the {key} {theirs}, and these samples have {ours}.", **words))
