"""A native suite's record, through the real bot and sandboxed runners, with `build_on` and `setup`."""

import pytest

from tests.builds.project import FILES, config
from tests.builds.test_through_the_bot import NO_DEVICE, tools  # noqa: F401
from tests.support.bench import CONFIG, open_bench

LIB = "int answer(void) { return 42; }\nint unused(void) { return 0; }\n"
KEYS = "devices: [cpu]\n    build_on: compilers\n    setup: {run: touch $KERNELGATE_ENV/ready}"


@pytest.mark.slow
async def test_a_change_that_no_test_executes_is_built_and_one_that_a_test_executes_is_tested(hub, tmp_path):
    given = FILES | {"lib.c": LIB, CONFIG: f"{config(KEYS)}branches: {{watch: [main]}}\n"}
    async with open_bench(hub, tmp_path, given) as bench:
        await bench.runner(**NO_DEVICE)
        await bench.runner()
        assert (await bench.verdict("main")).title == "2 tests passed"

        number = await bench.pull({"lib.c": LIB.replace("return 0", "return 1")}, branch="work")
        check = await bench.verdict(number)
        assert (check.conclusion, check.title) == (
            "success",
            "Nothing ran: the record shows that no test executes this change",
        )

        await bench.maintainer.push("work", {"lib.c": LIB.replace("return 0", "return missing")})
        assert (await bench.verdict(number)).title == "A suite could not be built or run"

        await bench.maintainer.push("work", {"lib.c": LIB.replace("42", "41")})
        check = await bench.verdict(number)
        assert check.title == "1 of 1 test failed"
        async with bench.hub.session.get(f"{bench.url}/repos/{bench.project.repo.full_name}/runs/4") as page:
            assert "one</span>: executes `answer" in await page.text()
