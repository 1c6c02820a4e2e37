"""Divide the samples into the folds of a cross-validation."""

import numpy as np

from nnsim.core.arrays import Mask
from nnsim.core.errors import InputError
from nnsim.core.messages import tr
from nnsim.data.coding import Coding
from nnsim.data.dataset import Dataset
from nnsim.data.split import TIME, get_groups, get_time_positions


def make_folds(
    data: Dataset, fold_count: int, split_by: str, coding: Coding | None, seed: int, may_reduce: bool = False
) -> list[tuple[Mask, Mask]]:
    """Return the training mask and the test mask of each fold.

    Groups stay whole and classes are spread evenly. In time order, the folds share the later half of the samples,
    and each trains on all that came before it. With `may_reduce`, too few groups give fewer folds and no error.
    """
    groups = get_time_positions(data) if split_by == TIME else get_groups(data, split_by)
    _, first_indices, codes = np.unique(
        np.arange(data.samples) if groups is None else groups, return_index=True, return_inverse=True
    )
    group_count = len(first_indices)
    tested_count = group_count // 2 if split_by == TIME else group_count
    if may_reduce:
        fold_count = min(fold_count, tested_count)
    if fold_count > tested_count:
        raise InputError(
            tr("folds: {folds:,} is more than the {n:,} samples or groups to test.", folds=fold_count, n=tested_count)
        )
    if split_by == TIME:
        folds = (codes - (group_count - tested_count)) * fold_count // tested_count
        return [(folds < fold, folds == fold) for fold in range(fold_count)]
    order = np.random.default_rng(seed).permutation(group_count)
    if coding:
        order = order[coding.index(coding.on(data.T[:, first_indices[order]])).argsort(kind="stable")]
    folds = (order.argsort() % fold_count)[codes]
    return [(folds != fold, folds == fold) for fold in range(fold_count)]
