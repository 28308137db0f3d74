import pytest

from tests.headset.rig import monado, why_not


@pytest.fixture
def rig(own_folders):
    if reason := why_not():
        pytest.skip(reason)
    with monado() as running:
        yield running
