import pytest

from tests.engine.sound.studio import offline, on_disk


@pytest.fixture
def haste():
    """How much faster than real time the mixer plays. A stream could not be fed in time."""
    return 1


@pytest.fixture(params=["openal", "mixer"])
def either(request, tmp_path, monkeypatch, haste):
    with offline() if request.param == "openal" else on_disk(tmp_path / "raw", monkeypatch, haste) as pair:
        yield pair
