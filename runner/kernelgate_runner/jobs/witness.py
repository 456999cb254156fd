"""Find the tests that have stopped using the device: they launch kernels at the merge base, and none now.

Work that a process does once, such as a shared fixture's, counts for whichever test comes first. So a launch
at the merge base only makes a suspect, which is then run again on both sides in like company.
"""

from collections.abc import Mapping, Sequence

from kernelgate.model.results import ListedTest, Result, Status, TestReport
from kernelgate_runner.jobs.baseline import Baseline
from kernelgate_runner.jobs.selection import Choice
from kernelgate_runner.jobs.trials import Trials


async def compare_launches(
    tests: Sequence[ListedTest], results: Mapping[str, Result], head: Trials, base: Baseline, choice: Choice
) -> TestReport:
    """Ask the merge base about the tests that passed without a launch, if there are any."""
    idle = [test.id for test in tests if results[test.id].passed_without_launch]
    before, unchecked = await _at_base(idle, base, choice)
    new = set(idle).difference(before, unchecked)
    suspects = {test_id: result for test_id, result in before.items() if result.launches}
    if suspects:
        await base.close()
        again = await head.run([test for test in tests if test.id in suspects])
        await head.adapter.close()
        suspects = {
            i: old for i, old in suspects.items() if not (i in again and again[i].launched_as_much_as(old))
        }
    # A test that only the merge base has may be the old self of one that only the head has.
    at_base = await base.taken(choice) if suspects or new else []
    listed = {test.id for test in choice.listing}
    gone = {test.id for test in at_base if new and test.id not in listed and test.off is None}
    order = [t for t in at_base if t.id in gone or (t.id in results and results[t.id].status.ran)]
    while order and not (order[-1].id in suspects or order[-1].id in gone):
        order.pop()
    for test_id, result in (await base.count_launches(order) if order else {}).items():
        if result.passed_without_launch:
            suspects.pop(test_id, None)
    left = (result.model_copy(update={"log": ""}) for result in suspects.values())
    return TestReport(left_device=tuple(left), launches_unchecked=tuple(unchecked))


async def _at_base(
    test_ids: Sequence[str], base: Baseline, choice: Choice
) -> tuple[dict[str, Result], list[str]]:
    """Return the merge base's results for these tests, and the tests that it could not answer for."""
    found = {
        test_id: result
        for test_id in test_ids
        for result in (*base.cached(test_id), *base.results(test_id))
        if result.counted_for or result.status.is_off
    }
    if not (unknown := dict.fromkeys(test_id for test_id in test_ids if test_id not in found)):
        return found, []
    listing = await base.listing(choice.files)
    if listing is None:
        return found, list(unknown)
    wanted = [test for test in listing.values() if test.id in unknown and test.off is None]
    found |= await base.count_launches(wanted) if wanted else {}
    return found, [
        test.id for test in wanted if test.id not in found or found[test.id].status is Status.NOT_RUN
    ]
