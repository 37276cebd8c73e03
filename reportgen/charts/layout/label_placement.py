"""Finding room for labels, so that none covers a mark or another label. All in pixels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from reportgen.charts.layout.plot import XY

Points = NDArray[np.floating]
CELL = 3
FARTHEST = 90  # The longest leader line.


class Spot(NamedTuple):
    left: float
    top: float
    leader: tuple[XY, XY] | None  # From the thing labelled to the label, where nearness doesn't say.


def trace(points: Sequence[XY | Points] | Points, step: float = 2) -> Points:
    """Evenly spaced points along a line."""
    corners = np.asarray(points, dtype=float)
    run = np.concatenate([[0], np.hypot(*np.diff(corners, axis=0).T).cumsum()])
    stops = np.linspace(0, run[-1], int(run[-1] / step) + 1)
    return np.column_stack([np.interp(stops, run, corners[:, 0]), np.interp(stops, run, corners[:, 1])])


class Room:
    """A plot's area, as a grid of cells that are free or taken."""

    def __init__(self, width: float, height: float) -> None:
        self._taken = np.zeros((int(height // CELL) + 1, int(width // CELL) + 1), dtype=bool)
        self._text = np.zeros_like(self._taken)

    def take_line(self, points: Sequence[XY] | Points) -> None:
        self._taken[self._cells(trace(points))] = True

    def take_box(self, x: float, y: float, x2: float, y2: float, text: bool = False) -> None:
        rows, columns = (
            slice(max(int(min(ends) // CELL), 0), max(int(max(ends) // CELL) + 1, 0))
            for ends in ((y, y2), (x, x2))
        )
        self._taken[rows, columns] = True
        self._text[rows, columns] |= text

    def place(self, width: float, height: float, target: Points, rivals: Points) -> Spot | None:
        """Take the free box nearest the target, by preference where the target is clear of its rivals."""
        lefts, tops, is_free = self._free(width, height)
        anchors = target[np.unique(np.linspace(0, len(target) - 1, 26).astype(int))]
        anchors = anchors[2:-2] if len(anchors) > 8 else anchors
        clear = np.hypot(*(anchors[:, None] - rivals).T).min(axis=0, initial=12)
        # Each box's cheapest anchor. One at a time, they need only the boxes within their reach.
        best, nearest = np.full(is_free.shape, np.inf), np.zeros(is_free.shape, np.intp)
        across, down = _beyond(lefts, width, anchors[:, 0]) ** 2, _beyond(tops, height, anchors[:, 1]) ** 2
        for n, (x, _) in enumerate(anchors):
            reach = _within(down[:, n]), _within(across[:, n])
            gaps = np.sqrt(across[reach[1], n] + down[reach[0], n, None])
            cost = np.maximum(gaps, 3) + np.abs(lefts[reach[1]] + width / 2 - x) * 0.02 + (12 - clear[n]) * 5
            is_better = (cost < best[reach]) & (gaps <= FARTHEST)
            np.copyto(best[reach], cost, where=is_better)
            np.copyto(nearest[reach], n, where=is_better)
        rows, columns = np.nonzero(is_free & np.isfinite(best))
        boxes = np.argsort(best[rows, columns], kind="stable")[:600:3]
        at = rows[boxes], columns[boxes]
        corners, starts = np.column_stack([lefts[at[1]], tops[at[0]]]), anchors[nearest[at]]
        ends = np.clip(starts, corners - (1, 0), corners + np.array([width + 1, height]))
        # A leader may not cross text, and pays for each other line that it crosses.
        paths = starts[:, None] + (ends - starts)[:, None] * np.linspace(0, 1, 32)[:, None]
        cells = self._cells(paths.reshape(-1, 2))
        blocked = self._text[cells].reshape(-1, 32).any(axis=1)
        crosses = self._grid(rivals)[cells].reshape(-1, 32).any(axis=1)
        if blocked.all():
            return None
        # Close beside another line, a label could be taken for that one's.
        crowding = 16 - _gaps(corners, width, height, rivals[::3]).min(axis=1, initial=16)
        chosen = np.where(blocked, np.inf, best[at] + 25 * crosses + crowding).argmin()
        return self._take(corners[chosen], (width, height), (starts[chosen], ends[chosen]), rivals)

    def _take(self, corner: Points, size: XY, leader: tuple[Points, Points], rivals: Points) -> Spot:
        (x, y), (start, end) = corner, leader
        self.take_box(x - 2, y - 1, x + size[0] + 2, y + size[1] + 1, text=True)
        own, other = (
            np.hypot(*(start - end)),
            _gaps(corner[None], *size, rivals).min(initial=np.inf),
        )
        if own <= 9 and other > own + 6:
            return Spot(x, y, None)
        drawn = self._grid(trace([start, end]))
        self._taken |= drawn
        self._text |= drawn
        return Spot(x, y, (tuple(start), tuple(end)))

    def _grid(self, points: Points) -> NDArray[np.bool_]:
        grid = np.zeros_like(self._taken)
        grid[self._cells(points)] = True
        return grid

    def _free(self, width: float, height: float) -> tuple[Points, Points, NDArray[np.bool_]]:
        """The left and top edges that a box of this size may have, and which pairs of them are free."""
        across, down = int(width // CELL) + 3, int(height // CELL) + 2
        sums = np.pad(self._taken.cumsum(axis=0).cumsum(axis=1), ((1, 0), (1, 0)))
        inside = sums[down:, across:] - sums[:-down, across:] - sums[down:, :-across] + sums[:-down, :-across]
        tops, lefts = (np.arange(count) * CELL for count in inside.shape)
        return lefts + (across * CELL - width) / 2, tops + (down * CELL - height) / 2, inside == 0

    def _cells(self, points: Points) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        cells = np.clip((points[:, ::-1] // CELL).astype(np.intp), 0, np.array(self._taken.shape) - 1)
        return cells[:, 0], cells[:, 1]


def _gaps(corners: Points, width: float, height: float, points: Points) -> Points:
    """The distance from each box to each point."""
    across, down = _beyond(corners[:, 0], width, points[:, 0]), _beyond(corners[:, 1], height, points[:, 1])
    return np.sqrt(across * across + down * down)


def _beyond(starts: Points, length: float, places: Points) -> Points:
    """How far each place is outside each stretch of this length."""
    return np.maximum(np.abs(starts[:, None] + length / 2 - places) - length / 2, 0)


def _within(squares: Points) -> slice:
    near = np.flatnonzero(squares <= FARTHEST**2)
    return slice(near[0], near[-1] + 1) if len(near) else slice(0)
