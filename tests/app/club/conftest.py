import pytest

from benchmarks.hosting import hosted


@pytest.fixture(scope="package")
def hub(tmp_path_factory):
    """The shipped clubhouse, served by the real command."""
    with hosted(tmp_path_factory.mktemp("hub"), seats=6) as served:
        yield served
