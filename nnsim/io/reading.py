"""The samples in a user's file or folder. The readers are imported on first use, since most starts need none."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nnsim.configuration.given_network import GivenNetwork
from nnsim.configuration.resolve import wants_targets
from nnsim.core.errors import in_file
from nnsim.core.settings import AUTO, NONE
from nnsim.data.dataset import Dataset
from nnsim.data.features import Features
from nnsim.data.split import SPLIT_METHODS
from nnsim.io.choosing import Columns
from nnsim.training.settings import Usage, checked

if TYPE_CHECKING:
    from nnsim.configuration.columns import TableOptions


def read_samples(
    path: Path, choice: Columns, features: Features, settings: Mapping[str, Any]
) -> tuple[Dataset, GivenNetwork]:
    """Return the samples, as an experiment with these settings needs them, and any network given beside them."""
    from nnsim.configuration.samples import build_dataset
    from nnsim.io.media.folder import Folder, is_media
    from nnsim.io.opened import Opened

    if is_media(path):
        with in_file(path):
            return Folder(path).dataset(choice, features), GivenNetwork()
    features.refuse()
    with in_file(path):
        options = make_table_options(choice, settings)
        opened = Opened(path, Usage.of(checked(settings)).data_seed, choice.encoding)
        table = opened.table(choice, options.is_supervised)
        return build_dataset(table, options), opened.extract_network(table, choice)


def make_table_options(choice: Columns, settings: Mapping[str, Any]) -> TableOptions:
    """Return what the reading options and the experiment's settings say about a table's columns."""
    from nnsim.configuration.columns import TableOptions

    choice.refuse("table")
    given, usage = choice.given(), Usage.of(checked(settings))
    return TableOptions(
        inputs=given.get("inputs", ()),
        targets=given.get("targets", ()),
        missing=given.get("missing", ()),
        split_by="" if usage.split_by in (AUTO, *SPLIT_METHODS) else usage.split_by,
        is_supervised=wants_targets(settings),
        is_series=usage.lags != NONE,
    )
