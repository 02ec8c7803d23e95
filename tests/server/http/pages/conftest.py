import pytest

from tests.support.browser import open_page


@pytest.fixture
async def page(arena):
    async with open_page(arena.url) as page:
        yield page
