"""Records through the bot, with scripted runners: who makes and uses them, and what they may not hide."""

import asyncio
import gzip
import hashlib
from dataclasses import dataclass, replace

import pytest

from kernelgate import limits
from kernelgate.model import protocol
from kernelgate.model.jobs import Cell
from kernelgate.model.record_file import dump_record, load_record
from kernelgate.model.record_keys import device_key, suite_key
from kernelgate.model.recording import FORMAT, RecordedTest, Recording, Unit, UnitKind, set_of
from kernelgate.model.results import AnyReport, Saving
from kernelgate_bot.store import branches, history, records
from tests.bot.branches.scenes import FATE, OTHER, WATCHED, Scene
from tests.bot.web.visiting import open_site
from tests.support.bench import CONFIG, CPU, ONE, TWO, open_bench, report_of
from tests.support.hub import eventually
from tests.support.needs import need_program

LIB = "def f():\n    return 1\n\ndef g():\n    return 2\n"
FILES = WATCHED | {
    "lib.py": LIB,
    "tests/conftest.py": "import lib\n",
    "docs/table.md": "1\n",
}
USES = {
    ONE: [Unit(UnitKind.FUNCTION, "lib.py", "f"), Unit(UnitKind.FILE, "docs/table.md")],
    TWO: [Unit(UnitKind.FUNCTION, "lib.py", "g")],
    OTHER: [Unit(UnitKind.FUNCTION, "lib.py", "g")],
}


def edit_f(value):
    return {"lib.py": LIB.replace("return 1", f"return {value}")}


def record_of(spec, tests):
    units = {unit for test in tests for unit in USES[test]}
    return Recording(
        format=FORMAT,
        cell=spec.cell,
        suite=suite_key(spec.suite),
        device=device_key(CPU),
        languages=("python",),
        outside=[Unit(UnitKind.FUNCTION, "lib.py", "<module>")],
        tests=[RecordedTest(test, test.partition("::")[0], "passed", 10) for test in tests],
    ).with_uses({unit: set_of(n for n, test in enumerate(tests) if unit in USES[test]) for unit in units})


async def upload(wire, lease, content):
    url = f"{wire.url}{protocol.PREFIX}/leases/{lease.id}/files/{hashlib.sha256(content).hexdigest()}"
    headers = {"Authorization": f"Bearer {wire.token}", protocol.VERSION_HEADER: str(protocol.VERSION)}
    async with wire.session.put(url, data=content, headers=headers, params={"kind": "record"}) as reply:
        return reply.status


@dataclass
class RecordingScene(Scene):
    """Its runner records when asked to, and runs only what a narrowing names."""

    async def report_for(self, lease):
        spec, report = lease.spec, await super().report_for(lease)
        alone = [r.model_copy(update={"alone": True}) for r in report.results if r.status.is_failure]
        report = report.model_copy(update={"reruns": (*report.reruns, *alone)})
        if spec.record:
            record = record_of(spec, [test.id for test in report.planned])
            assert await upload(self.wire, lease, dump_record(record)) == 204
        if spec.narrowed or not spec.narrowings:
            return report
        (narrowing,) = spec.narrowings
        kept = [t for t in report.planned if t.id in narrowing.tests or t.path not in narrowing.files]
        spared = len(report.planned) - len(kept)
        ids = {test.id for test in kept}
        results, reruns = ([r for r in each if r.id in ids] for each in (report.results, report.reruns))
        savings = [Saving(tests=spared, seconds=spared * narrowing.seconds_each)]
        return AnyReport(planned=kept, results=results, reruns=reruns, savings=savings)

    async def ran(self):
        (lease,) = await self.work()
        return {test.id for test in (await self.report_for(lease)).planned}

    async def records(self):
        await self.bench.settle()
        async with self.bench.database.read() as tx:
            return await records.of_branch(tx, self.bench.project.repo.id, "main")


@pytest.fixture
async def scene(hub, tmp_path):
    async with open_site(hub, tmp_path, FILES) as bench:
        scene = RecordingScene(bench, await bench.wire(capabilities=protocol.CAPABILITIES))
        (first,) = await scene.work()
        assert [file.version for file in await scene.records()] == [first.source.head]
        yield scene


async def test_a_pull_request_selects_by_the_record_and_cannot_write_one(scene):
    bench, wire = scene.bench, scene.wire
    number = await bench.pull(edit_f(3), branch="work")
    lease = await wire.lease()
    assert await upload(wire, lease, dump_record(record_of(lease.spec, [ONE]))) == 400
    await scene.finish(lease)

    assert (await bench.verdict(number)).title == "1 test passed"
    comment = await bench.comment(number)
    assert f"`{ONE}`: executes" in comment
    assert "a record saved 2 tests and `20.0` s of device time" in comment

    await scene.push({"docs/other.md": "More"}, "work")
    assert not await scene.queued(), "the results are reused"
    await scene.push({"docs/table.md": "2\n"}, "work")
    assert await scene.ran() == {ONE}, "only the record knows that a test reads this file"

    await bench.say(number, "/retest")
    unfit = [Saving(unfit="its record is from another device or driver")]
    await wire.work(report_of({ONE: "passed", TWO: "failed", OTHER: "passed"}, savings=unfit))
    comment = await bench.comment(number)
    assert "Selection is static, as its record is from another device" in comment
    assert "Selected by the record" not in comment
    await scene.push(edit_f(4), "work")  # Its run is cancelled before it starts.
    await scene.push(edit_f(5), "work")
    assert await scene.ran() == {ONE, TWO}, "a failure is not forgotten"
    assert f"`{TWO}`: failed on an earlier commit" in await bench.comment(number)

    group = await bench.hub.create_merge_group(bench.project.repo, number)
    (lease,) = await scene.work()
    assert (lease.source.head, lease.spec.narrowings, lease.spec.record) == (group.head.sha, (), False)
    await bench.say(number, "/retest everything")
    (lease,) = await scene.work()
    assert (lease.spec.narrowings, lease.spec.record) == ((), False)


async def test_a_miss_is_counted_and_the_failing_test_then_always_runs(scene):
    bench, repo = scene.bench, scene.bench.project.repo
    _, merged = await scene.merge(edit_f(3) | {FATE: "broken\n"})
    assert await scene.conclusion(merged) == "success"
    async with bench.database.read() as tx:
        known = await history.of_cell(tx, repo.id, Cell("unit", "cpu", "default"))
    assert set(known.tests) == {ONE, TWO, OTHER}

    await scene.a_day_later()
    assert [file.version for file in await scene.records()] == [merged]
    async with bench.database.read() as tx:
        (culprit,) = await branches.culprits_in(tx, repo.id)
    assert culprit.tests == {OTHER: "left_out"}

    number = await bench.pull(edit_f(4))
    assert await scene.ran() == {ONE, OTHER}
    assert f"`{OTHER}`: is failing on the base branch" in await bench.comment(number)
    mended = await scene.push({FATE: "fine\n"} | edit_f(5))
    assert await scene.ran() == {ONE, OTHER}
    assert await scene.conclusion(mended) == "success"


async def test_shards_make_one_record_which_is_not_split_up_again_and_expires(scene):
    bench = scene.bench
    second = replace(scene, wire=await bench.wire(capabilities=protocol.CAPABILITIES))
    (old,) = await scene.records()
    async with bench.database.write() as tx:
        row = await branches.get(tx, bench.project.repo.id, "main")
        await branches.save(tx, row.model_copy(update={"state": row.state.model_copy(update={"full_at": 0})}))
    head = await scene.push({"docs/other.md": "More"})
    for each, lease in [(scene, await scene.wire.lease()), (second, await second.wire.lease())]:
        assert lease.spec.only or lease.spec.exclude
        await each.finish(lease)
    (kept,) = await scene.records()
    folder = bench.folder / "mirrors/files" / str(kept.repository_id)
    record = load_record((folder / kept.digest).read_bytes())
    assert (record.commit, {test.id for test in record.tests}) == (head, {ONE, TWO, OTHER})

    await bench.pull(edit_f(3))
    assert await scene.ran() == {ONE}

    (folder / kept.digest).write_bytes(b"damaged")
    number = await bench.pull(edit_f(4))
    assert "Selection is static, as there is no record" in await bench.comment(number)

    for seconds, gone in ((3700, old), (31 * 24 * 3600, kept)):
        assert (folder / gone.digest).exists()
        bench.skip(seconds)
        await eventually(lambda gone=gone: asyncio.to_thread(lambda: not (folder / gone.digest).exists()))


def test_a_record_past_the_limit_or_cut_short_is_refused(monkeypatch):
    record = Recording(format=FORMAT, cell=("a", "b", "c"), suite="s" * 1000, device="d")
    content = dump_record(record)
    assert load_record(content) == record
    for bad in (content[:-5], b"", b"text", gzip.compress(b"[]")):
        with pytest.raises(ValueError, match=r"record|Recording"):
            load_record(bad)
    monkeypatch.setattr(limits, "RECORD_TEXT_BYTES", 500)
    with pytest.raises(ValueError, match="too large"):
        load_record(content)
    with pytest.raises(ValueError, match="larger than"):
        dump_record(record)


async def test_the_workers_of_a_sandboxed_runner_make_one_record(hub, tmp_path):
    need_program("bwrap")
    given = {
        CONFIG: FILES[CONFIG].replace("[cpu]", "[cpu], workers: 2"),
        "tests/lib.py": LIB,
        **{f"tests/test_{name}.py": f"import lib\ndef test_it(): assert lib.{name}()\n" for name in "fg"},
    }
    async with open_bench(hub, tmp_path, given) as bench:
        await bench.runner()
        assert (await bench.verdict("main")).title == "2 tests passed"
        number = await bench.pull({"tests/lib.py": LIB.replace("return 2", "return 3")})
        comment = await bench.comment(number)
        assert "`tests/test_g.py::test_it`: executes" in comment
        assert "test_f.py" not in comment
