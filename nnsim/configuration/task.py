"""Decide whether the targets are classes or quantities."""

import numpy as np

from nnsim.configuration.column_names import is_named_like
from nnsim.core.arrays import Array
from nnsim.data.coding import CLASSIFY, FIT, are_integers, two_values
from nnsim.data.dataset import Dataset
from nnsim.data.table import MAX_CODE_COUNT

MAX_CONSECUTIVE_CODES = 50


def infer_task(data: Dataset) -> str:
    """Return the task that the targets' type, name and values suggest."""
    if not len(data.T):
        return FIT
    if data.labels or data.metadata.declared_task == CLASSIFY:
        return CLASSIFY
    return CLASSIFY if are_classes(data.T, data.targets[0], data.metadata.declared_task == FIT) else FIT


def are_classes(T: Array, name: str, is_quantity: bool = False) -> bool:
    """Return whether numeric targets are classes. `is_quantity` is the file format's declaration."""
    if T.min() == T.max():
        return False
    if pair := two_values(T):
        return T.shape[1] > 2 or pair in ((0, 1), (-1, 1))  # any two samples have two values
    if len(T) > 1 or is_quantity or not are_integers(T[:, :100]) or not are_integers(T):
        return False
    if is_named_like(name, "class"):
        return len(np.unique(T)) <= max(T.size // 2, 30)
    return not is_named_like(name, "quantity") and are_class_codes(T[0])


def are_class_codes(values: Array) -> bool:
    """Return whether integers are the repeated codes 0, 1, 2, … or 1, 2, 3, …, or a few values that each recur."""
    codes, counts = np.unique(values, return_counts=True)
    are_consecutive = codes[0] in (0, 1) and codes[-1] - codes[0] == len(codes) - 1
    if are_consecutive and len(codes) <= MAX_CONSECUTIVE_CODES and counts.mean() >= 2:
        return True
    return bool(len(codes) <= MAX_CODE_COUNT and counts.min() >= 2)
