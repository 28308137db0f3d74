import pytest

from tests.engine.sound.studio import offline, on_disk


@pytest.fixture(params=["openal", "mixer"])
def either(request, tmp_path, monkeypatch):
    with offline() if request.param == "openal" else on_disk(tmp_path / "raw", monkeypatch) as pair:
        yield pair
