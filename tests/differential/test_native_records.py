"""A record of a C++ library never spares a test that a fault makes fail."""

import pytest

from tests.differential.native_records import seed_faults
from tests.support.needs import need_program
from tests.support.recorded_native import STATIC


@pytest.mark.slow
async def test_a_record_picks_every_test_that_plain_ctest_fails(tmp_path):
    for program in ("c++", "cmake", "make", "addr2line"):
        need_program(program)
    faults = await seed_faults(0, tmp_path, count=7)
    assert [fault for fault in faults if fault.is_missed] == []
    assert any(fault.failing and fault.picks != STATIC and len(fault.picks) < 8 for fault in faults)
