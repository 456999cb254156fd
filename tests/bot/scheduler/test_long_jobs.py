from tests.support.bench import CONFIG, DECLARED_CPU, SUITE, open_bench
from tests.support.hub import eventually


async def test_the_base_is_fetched_with_a_new_token_once_the_leases_has_expired(hub, tmp_path):
    started, go_on = tmp_path / "signals/started", tmp_path / "signals/go on"
    started.parent.mkdir()
    slow = f"""import os, time
def test_slow():
    open({str(started)!r}, "w").close()
    while not os.path.exists({str(go_on)!r}): time.sleep(0.01)
"""
    files = {CONFIG: SUITE, "tests/test_a.py": "def test_old(): pass\n"}
    async with open_bench(hub, tmp_path, files) as bench:
        await bench.runner(**DECLARED_CPU, sandbox={"enabled": False})
        number = await bench.pull({"tests/test_a.py": files["tests/test_a.py"] + slow})
        await eventually(started.exists)

        bench.skip(10)
        hub.expire_tokens()
        await bench.say(number, "/help")  # The bot meets the expiry, as it would have within the hour.
        go_on.touch()

        assert (await bench.verdict(number)).title == "2 tests passed"
