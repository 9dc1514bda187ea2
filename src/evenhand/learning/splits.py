"""Folds that keep related rows together."""

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.metrics import Groups, group_numbers


def group_folds(groups: Groups, *, folds: int = 5, seed: int = 0) -> NDArray[np.int64]:
    """Each row's fold, from 0. A group stays whole, and folds are as even as the groups allow."""
    members = group_numbers(groups)
    sizes = np.bincount(members)
    shuffled = np.random.default_rng(seed).permutation(len(sizes))
    fold_of, loads = np.zeros(len(sizes), dtype=np.int64), np.zeros(folds)
    for group in shuffled[np.argsort(-sizes[shuffled], kind="stable")]:
        fold_of[group] = loads.argmin()
        loads[fold_of[group]] += sizes[group]
    return fold_of[members]
