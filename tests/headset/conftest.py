import pytest

from tests.headset.rig import ROUGH, monado, why_not


@pytest.fixture
def percent():
    return ROUGH


@pytest.fixture
def rig(own_folders, percent):
    if reason := why_not():
        pytest.skip(reason)
    with monado(percent) as running:
        yield running
