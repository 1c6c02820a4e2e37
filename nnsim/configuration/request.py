"""What the user has asked for, checked: the input to the resolver's stages."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from nnsim.configuration.imported_weights import Export, is_export
from nnsim.core.errors import InputError, placed
from nnsim.core.messages import tr
from nnsim.rules import RULES, Rule
from nnsim.training.settings import DefaultsMode, checked


@dataclass(frozen=True)
class Request:
    settings: dict[str, Any]
    """Those that are not `auto`."""
    weights: Mapping[str, object]
    export: Export | None
    """The export that the weights came from, if any."""
    defaults_mode: DefaultsMode | None
    """That of the experiment that is being edited, if it is to be kept."""
    solves_directly: bool
    """Whether a closed-form rule is named at the start, as opposed to being switched to or chosen."""

    @property
    def rule(self) -> type[Rule]:
        """The named rule, or else the base class, which asks nothing of the network."""
        return RULES[self.settings["rule"]] if "rule" in self.settings else Rule


def parse_request(
    settings: Mapping[str, Any], weights: Mapping[str, object] | None, defaults_mode: DefaultsMode | None, is_edit: bool
) -> Request:
    if not isinstance(weights, Mapping | None):
        raise InputError(tr("weights: give the arrays by name, as in {example}.", example='{"W1": …, "b1": …}'))
    export = Export.of(weights) if weights and is_export(weights) else None
    try:
        exported = checked(export.settings if export else {})
    except InputError as cause:
        raise placed(tr("weights, their settings"), cause) from None
    given = exported | checked(settings)
    solves_directly = "rule" in given and RULES[given["rule"]].exact and not is_edit
    return Request(given, export.weights if export else weights or {}, export, defaults_mode, solves_directly)
