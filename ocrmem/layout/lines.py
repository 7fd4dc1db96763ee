"""Grouping the marks of a level page into lines of writing."""

from bisect import bisect, bisect_left, insort
from dataclasses import dataclass
from functools import cached_property

from ocrmem.layout.marks import SMALLEST_LETTER, Mark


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
    return [m for m in marks if m.height >= least and (m.width < 8 * m.height or m.height > height)]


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
    trails: list[tuple[float, float, list[Mark]]] = []
    for mark in sorted(letters):
        y, place = mark.middle, bisect_left(trails, (mark.middle,))
        near = range(max(place - 1, 0), min(place + 1, len(trails)))
        index = min(near, key=lambda i: abs(trails[i][0] - y), default=None)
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


def _belongs(row: Row, host: Row) -> bool:
    """Two lines are only two if letters of one stand over letters of the other."""
    stacked = apart = width = 0.0
    for mark in row.letters:
        near = host.around(mark.left)
        top, bottom = min(m.top for m in near), max(m.bottom for m in near)
        apart += max(top - mark.bottom, mark.top - bottom) / len(row.letters)
        width += mark.width
        for other in near:
            if abs(other.middle - mark.middle) > 0.36 * (other.height + mark.height):
                stacked += max(min(other.right, mark.right) - max(other.left, mark.left), 0)
    span = row.letters[-1].right - row.letters[0].left
    scattered = len(row.letters) < 3 or width < 0.3 * span
    if scattered and row.height < 0.62 * host.height:  # bars, dots and accents
        return apart < 0.35 * host.height
    return stacked < 0.3 * width and apart < -0.15 * min(row.height, host.height)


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
    for mark in tall:
        middles = [
            row.middle_at(mark.left)
            for row in _nearby(rows, mark.middle, 3)
            if len(row.letters) > 1 and row.gap_to(mark) < 2 * row.height
        ]
        crossed = sorted(y for y in middles if mark.top < y < mark.bottom)
        cuts += [(mark, round((a + b) / 2)) for a, b in zip(crossed, crossed[1:], strict=False)]
    return cuts
