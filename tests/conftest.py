import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.repos import Repo

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever modules are imported by then, so examples would depend on
# the order of the tests. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """Use two workers for each core, since many tests mostly wait for a timeout or another process."""
    return 2 * len(os.sched_getaffinity(0))


def pytest_collection_finish():
    """Keep the garbage collector from scanning the imported modules again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture
def repo(tmp_path):
    return Repo(tmp_path / "repo")
