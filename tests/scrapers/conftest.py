import pytest

from tests.scrapers.lang8_pages import Lang8Archive


@pytest.fixture
def archive():
    with Lang8Archive() as server:
        yield server
