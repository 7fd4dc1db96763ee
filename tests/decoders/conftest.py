import pytest

from ocrmem.decoders.compiled import Loop


@pytest.fixture(params=["interpreted", "compiled"], scope="module")
def both_ways(request):
    """Every loop runs in two forms, and both must be right."""
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "interpreted":
            patch.setattr(Loop, "__call__", Loop.interpret)
        else:
            patch.setattr(Loop, "steps_left", -1)
        yield
