"""Driving the demo page in Chromium."""

from typing import Any

QUIET_CHROMIUM = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--disable-quic",
]


def draw(page: Any, strokes: list[list[list[float]]], pause: int = 0) -> None:
    """With real pointer events, and a pause in milliseconds after each stroke."""
    corner = page.locator("#pad").bounding_box()
    for stroke in strokes:
        for index, (x, y) in enumerate(stroke):
            page.mouse.move(corner["x"] + 30 + x, corner["y"] + 40 + y)
            if not index:
                page.mouse.down()
        page.mouse.up()
        page.wait_for_timeout(pause)
