import asyncio

import pytest

from tests.faults.story import staged
from tests.support.hub import hub  # noqa: F401
from tests.support.postgres import database_url, postgres  # noqa: F401


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The story's outcomes when nothing goes wrong."""

    async def tell():
        async with staged(tmp_path_factory.mktemp("undisturbed")) as story:
            return await story.tell()

    opened, commanded, mended = outcomes = asyncio.run(tell())
    assert [each.check[0] for each in outcomes] == ["failure", "failure", "success"]
    assert [len(each.comments) for each in outcomes] == [1, 4, 4]
    assert opened.labels != commanded.labels
    assert "1 test passed" in str(mended.comments)
    return outcomes


@pytest.fixture(scope="session")
def undisturbed_slow(tmp_path_factory):
    async def tell():
        async with staged(tmp_path_factory.mktemp("undisturbed")) as story:
            story.gate.touch()
            await story.open_slow()
            return await story.outcome()

    outcome = asyncio.run(tell())
    assert outcome.check[:2] == ("success", "3 tests passed")
    return outcome


@pytest.fixture
async def story(tmp_path):
    async with staged(tmp_path) as running:
        yield running
