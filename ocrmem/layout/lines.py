"""Grouping the marks of a level page into lines of writing."""

from bisect import bisect, bisect_left, insort
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from ocrmem.layout.marks import SMALLEST_LETTER, Mark

MOST_BRIDGES = 300
Trail = tuple[float, float, list[Mark]]  # a running middle and height, and the marks so far


@dataclass
class Row:
    """The letter-sized marks of one line, from left to right."""

    letters: list[Mark]

    @cached_property
    def height(self) -> float:
        return sorted(mark.height for mark in self.letters)[len(self.letters) * 2 // 3]

    @cached_property
    def middle(self) -> float:
        return sum(mark.middle for mark in self.letters) / len(self.letters)

    @cached_property
    def area(self) -> float:
        return sorted(mark.area for mark in self.letters)[len(self.letters) // 2]

    def around(self, x: float) -> list[Mark]:
        place = bisect(self.letters, (x,))
        return self.letters[max(place - 3, 0) : place + 2]

    def middle_at(self, x: float) -> float:
        near = self.around(x)
        return sum(mark.middle for mark in near) / len(near)

    def gap_to(self, mark: Mark) -> float:
        return min(max(m.left - mark.right, mark.left - m.right) for m in self.around(mark.left))


def letter_sized(marks: list[Mark], height: int) -> list[Mark]:
    least = max(0.35 * height, SMALLEST_LETTER)
    # A long flat mark is an underline.
    return [m for m in marks if m.height >= (least if m.width < 8 * m.height else 0.6 * height)]


def find_rows(letters: list[Mark]) -> list[Row]:
    """Rows from top to bottom."""
    rows = sorted(_chained(letters), key=lambda row: -sum(m.height for m in row.letters))
    kept: list[Row] = []
    for row in rows:
        hosts = _nearby(kept, row.middle, 2)
        hosts.sort(key=lambda host: abs(host.middle_at(row.letters[0].left) - row.middle))
        if host := next((host for host in hosts if _belongs(row, host)), None):
            kept.remove(host)
            row = Row(sorted(host.letters + row.letters))
        insort(kept, row, key=lambda row: row.middle)
    return kept


def _nearby(rows: list[Row], y: float, count: int) -> list[Row]:
    place = bisect_left(rows, y, key=lambda row: row.middle)
    return rows[max(place - count, 0) : place + count]


def _chained(letters: list[Mark]) -> list[Row]:
    """Follow each line from left to right, by the running middle of its latest letters."""
    trails: list[Trail] = []
    for mark in sorted(letters):
        y, place = mark.middle, bisect_left(trails, (mark.middle,))
        near = range(max(place - 1, 0), min(place + 1, len(trails)))
        index = min(near, key=lambda i: _misfit(trails[i], mark), default=None)
        trail = y, float(mark.height), [mark]
        if index is not None:
            middle, height, members = trails[index]
            if abs(middle - y) < 0.33 * (height + mark.height):
                del trails[index]
                members.append(mark)
                pull = max(1 / len(members), 0.3) * min(mark.height / height, 1)
                trail = (
                    middle + pull * (y - middle),
                    height + pull * (mark.height - height),
                    members,
                )
        insort(trails, trail)
    return [Row(members) for _, _, members in trails]


def _stacked_width(one: Mark, other: Mark) -> float:
    if abs(one.middle - other.middle) < 0.36 * (one.height + other.height):
        return 0
    return max(min(one.right, other.right) - max(one.left, other.left), 0)


def _misfit(trail: Trail, mark: Mark) -> float:
    """A trail of a few commas must not draw letters away from a real line."""
    middle, height, members = trail
    distance = abs(middle - mark.middle) / (height + mark.height)
    return distance + (distance > 0.33) + 0.25 / len(members) + 0.15 * (height < 0.7 * mark.height)


def _belongs(row: Row, host: Row) -> bool:
    """Two lines are only two if letters of one stand over letters of the other."""
    overlapping = (
        row.letters[0].left < host.letters[-1].left and host.letters[0].left < row.letters[-1].left
    )
    if (
        overlapping
        and len(row.letters) > 8
        and abs(row.middle - host.middle) > row.height + host.height
    ):
        return False  # the usual case, decided quickly
    stacked = apart = width = 0.0
    gaps = [max(host.gap_to(mark), 0) for mark in row.letters]
    # Where one follows the other on a slope, only the letters at the joint are level.
    reach = min(gaps) + row.height
    closest = [mark for mark, gap in zip(row.letters, gaps, strict=True) if gap <= reach]
    for mark in closest:
        near = host.around(mark.left)
        top, bottom = min(m.top for m in near), max(m.bottom for m in near)
        apart += max(top - mark.bottom, mark.top - bottom) / len(closest)
        width += mark.width
        for other in near:
            stacked += _stacked_width(other, mark)
    span = row.letters[-1].right - row.letters[0].left
    scattered = len(row.letters) < 3 or sum(mark.width for mark in row.letters) < 0.3 * span
    slight = row.area < 0.55 * host.area and row.height < 0.8 * host.height
    if scattered and (slight or row.height < 0.45 * host.height):  # bars, dots and accents
        return apart < 0.35 * host.height
    if 3 * len(row.letters) < len(host.letters) and scattered and apart < -0.15 * host.height:
        return True  # pieces of letters, and commas
    ends = min(row.letters[-1].right, host.letters[-1].right)
    shared = ends - max(row.letters[0].left, host.letters[0].left)
    if shared < host.height / 2:  # side by side
        return apart < 0.2 * min(row.height, host.height)
    offset = sum(mark.middle - host.middle_at(mark.left) for mark in closest) / len(closest)
    return stacked < 0.3 * width and abs(offset) < 0.42 * (row.height + host.height)


def row_for(mark: Mark, rows: list[Row]) -> int | None:
    """The row that a dot, bar or comma goes with."""
    place = bisect_left(rows, mark.middle, key=lambda row: row.middle)
    best, least = None, 1.0
    for index in range(max(place - 1, 0), min(place + 1, len(rows))):
        row = rows[index]
        below = (mark.middle - row.middle_at(mark.left)) / row.height
        # Dots float further above a line than commas hang below it.
        distance = below / 0.95 if below > 0 else -below / 1.4
        if distance < least and row.gap_to(mark) < 1.6 * row.height:
            best, least = index, distance
    return best


def bridges(tall: list[Mark], rows: list[Row]) -> list[tuple[Mark, int]]:
    """Marks in which letters of two lines touch, each with the height at which to cut it."""
    cuts = []
    for mark in tall[:MOST_BRIDGES]:
        # Among other tall marks it is just large writing beside small print.
        peers = (
            sum(_beside(m, mark) and abs(m.middle - mark.middle) < m.height / 3 for m in tall) - 1
        )
        middles = [
            row.middle_at(mark.left)
            for row in _nearby(rows, mark.middle, 3)
            if sum(_beside(m, mark) for m in row.around(mark.left + mark.width / 2)) > peers
            and row.area > (0.1 if len(row.letters) > 1 else 0.25) * mark.area
        ]
        crossed = sorted(y for y in middles if mark.top < y < mark.bottom)
        cuts += [(mark, round((a + b) / 2)) for a, b in pairwise(crossed)]
    return cuts


def _beside(other: Mark, mark: Mark) -> bool:
    return max(other.left - mark.right, mark.left - other.right) < 1.5 * mark.height
