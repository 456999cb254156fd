import pytest

from tests.runner.agent.loopback_bot import loopback_bot
from tests.support.repos import Repo


@pytest.fixture
async def bot(tmp_path):
    async with loopback_bot(tmp_path / "host") as bot:
        yield bot


@pytest.fixture
def hosted(tmp_path):
    """The repository that `bot` serves."""
    return Repo(tmp_path / "host/acme/kernels")
