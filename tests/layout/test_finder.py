"""From maps that are written out here, so that no test hangs on the shipped weights."""

import numpy as np
import pytest

from ocrmem.layout.finder import find_lines
from ocrmem.layout.maps import CELL, Maps


def test_a_word_end_that_got_no_band_stays_with_its_line():
    grey = np.random.default_rng(0).integers(0, 255, (192, 640), np.uint8)

    def network(pixels):
        found = np.zeros((1, len(Maps._fields), *(np.array(pixels.shape[1:]) // CELL)))
        maps = Maps(*found[0])
        maps.cosine[:] = 1
        if pixels.shape[1:] == grey.shape:
            maps.band[23:25, 10:100] = maps.writing[21:27, 10:125] = 1
        return (found,)

    (line,) = find_lines(grey, network)
    assert line.centre[[0, -1], 0] == pytest.approx([10 * CELL, 125 * CELL], abs=2 * CELL)
