from kernelgate.model.jobs import NewJob
from kernelgate.model.protocol import Ending
from kernelgate_bot.store import jobs
from kernelgate_bot.store.rows import StoredJob
from tests.support.bench import GPU, PASSING


async def test_a_job_that_needs_another_is_leased_only_after_it_and_at_its_own_commit(bench):
    cpu, gpu = await bench.wire(), await bench.wire(GPU)
    await bench.pull()
    lease = await cpu.lease()
    async with bench.database.write() as tx:
        first = await jobs.get(tx, lease.job)
        rule = first.rule.model_copy(update={"match": "gpu"})
        new = NewJob(spec=first.spec, device=rule, needs=[first.key], commit=lease.source.base)
        home = {"run_id": first.run_id, "repository_id": first.repository_id}
        await jobs.add(tx, [StoredJob.queued(new, first.commit, tx.now(), **home)])
    assert await gpu.poll() is None

    await cpu.send(lease, PASSING, Ending.DONE)

    assert (await gpu.lease()).source.head == lease.source.base


async def test_a_runner_is_given_only_the_kinds_of_job_that_it_names(bench):
    prober = await bench.wire(capabilities=["probe"])
    number = await bench.pull()

    assert await prober.poll() is None
    assert (await bench.check(number)).title == "Waiting for a runner with device cpu"
