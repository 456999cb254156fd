"""Run a watched branch's bisections, one step at a time. Each step is a run without a check."""

from http import HTTPStatus

from kernelgate.engine.branches.bisection import Diagnosis, after_trial, diagnose, trials
from kernelgate.model.record import Record
from kernelgate_bot.github.models import Sha
from kernelgate_bot.github.repository import RepositoryApi, ignoring
from kernelgate_bot.store import runs
from kernelgate_bot.store.rows import StoredRun
from kernelgate_bot.triggers.branches.planning import plan_step
from kernelgate_bot.triggers.branches.watch import Watch
from kernelgate_bot.triggers.driver import drive


class _Pointer(Record):
    sha: Sha


class _Commit(_Pointer):
    parents: tuple[_Pointer, ...]


class _Comparison(Record):
    total_commits: int
    commits: tuple[_Commit, ...]
    """The newest 250 at most."""


async def trace(watch: Watch) -> float | None:
    """Take in the step that has ended, and start the next. Return when to look again."""
    services = watch.services
    await _read_commits(watch)
    async with services.database.read() as tx:
        run = await runs.current(tx, watch.bisection)
    while run := run or await _next_step(watch):
        step, trial = await drive(services, watch.github, watch.subject(run), []), watch.row.trial
        assert trial, "it is stored with its run"
        conclusion, headline = step.summary
        regressions = watch.row.state.regressions
        if conclusion is None and trial.commit in {each.commit for each in trials(regressions)}:
            return step.look_again_at
        async with services.database.write() as tx:
            if conclusion:
                regressions = tuple(after_trial(regressions, trial, step.state))
                await runs.change(tx, run.id, conclusion=conclusion, headline=headline, decided_at=tx.now())
            await runs.retire(tx, watch.bisection)
            await watch.change(tx, state=watch.with_regressions(regressions), trial=None)
        run = None
    return None


async def _next_step(watch: Watch) -> StoredRun | None:
    for trial in trials(watch.row.state.regressions):
        if planned := await plan_step(watch, trial):
            async with watch.services.database.write() as tx:
                await watch.change(tx, trial=trial)
                return await runs.add(tx, planned)
    return None


async def _read_commits(watch: Watch) -> None:
    """Give each new regression the commits that it has to search."""
    regressions, lines = list(watch.row.state.regressions), {}
    for index, each in enumerate(regressions):
        if each.good and diagnose(each) == Diagnosis(None):
            if (ends := (each.good, each.bad)) not in lines:
                lines[ends] = await first_parents(watch.github, *ends)
            regressions[index] = each.model_copy(update={"commits": lines[ends]})
    await watch.save(state=watch.with_regressions(regressions))


async def first_parents(github: RepositoryApi, old: str, new: str) -> tuple[str, ...]:
    """Return `new` and its first parents, oldest first, back to one that `old` has. Empty if there is none.

    The commits that a merge brought in were never the branch's head, and need not work.
    """
    line = [new]
    with ignoring(HTTPStatus.NOT_FOUND):
        while line[-1] != old:
            found = _Comparison.model_validate(await github.get(f"/compare/{old}...{line[-1]}"))
            parents, before = {each.sha: each.parents for each in found.commits}, len(line)
            while line[-1] in parents:
                if not parents[line[-1]]:
                    return ()
                line.append(parents[line[-1]][0].sha)
            if found.total_commits == len(found.commits) or len(line) == before:
                break
        return tuple(reversed(line))
    return ()
