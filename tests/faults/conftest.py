import asyncio
import fcntl
import os
import pickle

import pytest

from tests.faults.story import staged
from tests.support.hub import hub  # noqa: F401
from tests.support.postgres import database_url, postgres  # noqa: F401


def _once(tmp_path_factory, tell):
    """Return what `tell` gives, which only the first of pytest's workers to ask has to work out."""
    base = tmp_path_factory.getbasetemp()
    shared = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
    with (shared / tell.__qualname__.partition(".")[0]).open("a+b") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        file.seek(0)
        told = file.read() or pickle.dumps(asyncio.run(tell()))
        file.truncate(0)
        file.write(told)
    return pickle.loads(told)


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory):
    """The story's outcomes when nothing goes wrong."""

    async def tell():
        async with staged(tmp_path_factory.mktemp("story")) as story:
            return await story.tell()

    opened, commanded, mended = outcomes = _once(tmp_path_factory, tell)
    assert [each.check[0] for each in outcomes] == ["failure", "failure", "success"]
    assert [len(each.comments) for each in outcomes] == [1, 4, 4]
    assert opened.labels != commanded.labels
    assert "1 test passed" in str(mended.comments)
    return outcomes


@pytest.fixture(scope="session")
def undisturbed_slow(tmp_path_factory):
    async def tell():
        async with staged(tmp_path_factory.mktemp("story")) as story:
            story.gate.touch()
            await story.open_slow()
            return await story.outcome()

    outcome = _once(tmp_path_factory, tell)
    assert outcome.check[:2] == ("success", "3 tests passed")
    return outcome


@pytest.fixture
async def story(tmp_path):
    async with staged(tmp_path) as running:
        yield running
