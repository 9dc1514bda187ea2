"""Decision trees as plain arrays, which score and explain without the library that grew them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from evenhand.learning.metrics import Floats

_MOST_TREES = 20_000

# A node's column, threshold, whether NaN goes right, left child, right child and value.
_Node = tuple[int, float, bool, int, int, float]


@dataclass(frozen=True)
class Trees:
    """A leaf is its own child, so that every row can take the same number of steps."""

    roots: NDArray[np.int64]
    columns: NDArray[np.int64]
    """Twice the node's column, plus one if NaN goes right."""
    thresholds: Floats
    children: NDArray[np.int64]
    """Node n's children are at 2n and 2n + 1."""
    values: Floats
    """For each node, its log-odds, or a row with a number for each class."""

    def leaves(self, table: Floats, shares: Floats | None = None) -> NDArray[np.int64]:
        """Each row's leaf in each tree. What each column moved its value by goes into `shares`."""
        rows, width = table.shape
        missing = np.isnan(table)
        sides = np.where(missing, -np.inf, table), np.where(missing, np.inf, table)
        cells = np.stack(sides, axis=-1).ravel()
        starts = np.arange(rows)[:, None] * (2 * width)
        nodes = np.broadcast_to(self.roots, (rows, len(self.roots)))
        # `check` has proved the indices, and wrapping is quicker than checking them again.
        values = self.values.take(nodes, mode="wrap")
        for _ in range(self._depth):
            read = starts + self.columns.take(nodes, mode="wrap")
            right = cells.take(read, mode="wrap") > self.thresholds.take(nodes, mode="wrap")
            nodes = self.children.take(2 * nodes + right, mode="wrap")
            if shares is not None:
                before, values = values, self.values.take(nodes, mode="wrap")
                moved = np.bincount((read >> 1).ravel(), (values - before).ravel(), rows * width)
                shares += moved.reshape(rows, width)
        return nodes

    def log_odds(self, table: Floats, shares: Floats | None = None) -> Floats:
        """The sum over boosted trees."""
        total: Floats = self.values.take(self.leaves(table, shares), mode="wrap").sum(axis=1)
        return total

    @cached_property
    def _depth(self) -> int:
        pairs, level, depth = self.children.reshape(-1, 2), self.roots, 0
        while (below := pairs[level][pairs[level] != level[:, None]]).size:
            level, depth = np.flatnonzero(np.bincount(below)), depth + 1
        return depth

    def check(self, width: int) -> Self:
        """Raise ValueError unless every index leads somewhere, and every walk ends."""
        count = len(self.values)
        limits = (self.roots, count), (self.children, count), (self.columns, 2 * width)
        sized = len(self.columns) == len(self.thresholds) == count == len(self.children) / 2
        inside = all(((0 <= array) & (array < limit)).all() for array, limit in limits)  # noqa: SIM300
        if not (sized and inside and len(self.roots) <= min(count, _MOST_TREES)):
            raise ValueError("the trees' arrays do not fit together")
        if (self.children < np.arange(count).repeat(2)).any():
            raise ValueError("a tree leads back up")
        return self

    @property
    def arrays(self) -> dict[str, NDArray[Any]]:
        return {each.name: getattr(self, each.name) for each in fields(self)}

    @classmethod
    def from_lightgbm(cls, booster: Any) -> Self:
        def flatten(node: Mapping[str, Any], nodes: list[_Node]) -> int:
            at = len(nodes)
            nodes.append((0, 0.0, False, at, at, node.get("leaf_value", 0.0)))
            if "split_feature" in node:
                threshold = node["threshold"]
                # A column that had no NaN in training reads NaN as zero.
                left = node["default_left"] if node["missing_type"] == "NaN" else threshold >= 0
                below = flatten(node["left_child"], nodes), flatten(node["right_child"], nodes)
                nodes[at] = (
                    node["split_feature"],
                    threshold,
                    not left,
                    *below,
                    node["internal_value"],
                )
            return at

        trees: list[list[_Node]] = []
        for tree in booster.dump_model()["tree_info"]:
            trees.append([])
            flatten(tree["tree_structure"], trees[-1])
        return cls._joined(trees)

    @classmethod
    def from_sklearn(cls, boosting: Any) -> Self:
        def flatten(tree: Any) -> list[_Node]:
            values = tree.value.ravel() * boosting.learning_rate
            nodes: list[_Node] = []
            for at, (left, right) in enumerate(
                zip(tree.children_left, tree.children_right, strict=True)
            ):
                split = tree.feature[at], tree.threshold[at], False, left, right
                nodes.append((*(split if left >= 0 else (0, 0.0, False, at, at)), values[at]))
            # Only leaves are rescaled to log-odds, so an inner node takes its children's mean.
            weights = tree.weighted_n_node_samples
            for at in np.flatnonzero(tree.children_left >= 0)[::-1]:
                total = sum(nodes[child][5] * weights[child] for child in nodes[at][3:5])
                nodes[at] = (*nodes[at][:5], total / weights[at])
            return nodes

        return cls._joined(flatten(each.tree_) for each in boosting.estimators_[:, 0])

    @classmethod
    def _joined(cls, trees: Iterable[list[_Node]]) -> Self:
        tables = [np.array(nodes, dtype=float) for nodes in trees]
        sizes = [len(table) for table in tables]
        roots, nodes = np.cumsum([0, *sizes[:-1]]), np.concatenate(tables)
        return cls(
            roots=roots,
            columns=(2 * nodes[:, 0] + nodes[:, 2]).astype(np.int64),
            thresholds=nodes[:, 1].copy(),
            children=(nodes[:, 3:5] + np.repeat(roots, sizes)[:, None]).astype(np.int64).ravel(),
            values=nodes[:, 5].copy(),
        )


def in_parts(log_odds: Callable[[Floats], Floats], table: Floats) -> Floats:
    """A few hundred rows at a time, since trees take memory for each row and tree."""
    return np.concatenate([log_odds(part) for part in np.array_split(table, len(table) // 200 + 1)])
