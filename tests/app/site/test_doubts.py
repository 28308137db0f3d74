import pytest

from app.site.checks import doubts
from app.site.loading import SHIPPED, load_site
from tests.app.walls.rooms import FRONT, write_site


@pytest.mark.parametrize("name", SHIPPED)
def test_a_shipped_site_raises_none(name):
    assert not list(doubts(load_site(name)))


def test_millimetres_and_swapped_pixels_are_pointed_out(tmp_path):
    site = write_site(tmp_path, viewer={"position": [0, 1600, 0]}, screen=[FRONT | {"pixels": [160, 200]}])
    eye, pixels = doubts(load_site(str(site)))
    assert "1600 m above the floor" in eye and "1.56 times as wide" in pixels
