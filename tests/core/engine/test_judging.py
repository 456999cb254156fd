import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.verdict.judging import judge
from kernelgate.engine.verdict.model import ChangeKind
from kernelgate.git.trees import FileChange
from kernelgate.model.jobs import REENABLED_RUNS, Cell, JobState, Selection, TestJob, TestSpec
from kernelgate.model.results import ListedTest, Problem, Result, Status, TestReport

SUITE = Suite(type="ctest", root="t", build_dir="b")
LETTERS = {
    "p": Status.PASSED,
    "f": Status.FAILED,
    "c": Status.CRASHED,
    "s": Status.SKIPPED,
    "d": Status.DISABLED,
    "x": Status.EXPECTED_FAILURE,
    "n": Status.NOT_RUN,
}
PARTIAL = Selection(paths=("t/a",))


def spec(device="cpu", **fields):
    whole = {"suite": SUITE, "base_suite": SUITE, "selection": Selection(everything=True)}
    return TestSpec(cell=Cell("s", device, "default"), **whole | fields)


def plan(*specs, optional=()):
    return Plan(
        jobs=[
            PlannedJob(spec=s, device=DeviceRule(match=s.cell.device, required=s.cell.device not in optional))
            for s in specs or [spec()]
        ]
    )


def job_of(spec, required=True, **fields):
    return TestJob(spec=spec, rule=DeviceRule(match="cpu", required=required), commit="head", **fields)


def results(runs, part=slice(None)):
    return [Result(id=test, status=LETTERS[letter]) for test, word in runs.items() for letter in word[part]]


def run(head, base=None, *, job=None, state=JobState.DONE, required=True, off=(), **report):
    """`head` and `base` give each test's runs, a letter for each."""
    return job_of(
        spec=job or spec(),
        state=state,
        required=required,
        report=TestReport(
            planned=[ListedTest(id=test, off=Status.SKIPPED if test in off else None) for test in head],
            results=results(head, slice(1)),
            reruns=results(head, slice(1, None)),
            compared=base is not None,
            base_planned=[ListedTest(id=test) for test in base or ()],
            base_results=results(base or {}),
            **report,
        ),
    )


def verdict(*runs):
    return judge(plan(), runs).verdict


def test_a_repeated_or_reenabled_test_must_pass_every_run():
    thrice = spec(repeat=3)
    assert verdict(run({"a": "ppp"}, job=thrice)) == "pass"
    assert verdict(run({"a": "pp"}, job=thrice)) == "incomplete"
    assert verdict(run({"a": "pfp"}, {"a": "ppp"}, job=thrice)) == "fail"
    assert verdict(run({"a": "p" * REENABLED_RUNS}, reenabled=["a"])) == "pass"
    assert verdict(run({"a": "p"}, reenabled=["a"])) == "incomplete"


@pytest.mark.parametrize("state", sorted(set(JobState) - {JobState.DONE}))
def test_a_job_that_is_not_done_is_incomplete(state):
    assert verdict(run({"a": "p"}, state=state)) == "incomplete"


@pytest.mark.parametrize(
    "head", [{}, {"a": "p", "b": ""}, {"a": "p", "b": "n"}, {"a": "s", "b": "d", "c": "x"}]
)
def test_missing_results_and_idle_runs_do_not_pass(head):
    judgement = judge(plan(), [run(head)])
    assert judgement.verdict == "incomplete"
    assert judgement.gaps


def test_no_jobs_pass_but_a_job_without_a_run_does_not():
    assert judge(Plan(), []).verdict == "pass"
    assert verdict() == "incomplete"


def test_problems_fail_or_leave_a_gap_by_whose_they_are():
    assert verdict(run({"a": "p"}, problems=[Problem(summary="build")])) == "fail"
    assert verdict(run({"a": "p"}, problems=[Problem(summary="fetch", in_code=False)])) == "incomplete"
    assert verdict(run({"a": "p"}, base_problems=[Problem(summary="fetch", in_code=False)])) == "incomplete"


def test_a_partial_retest_changes_only_its_own_tests():
    retest = run({"a": "p"}, job=spec(only=["a"]))
    assert verdict(run({"a": "f", "b": "p"}), retest) == "pass"
    assert verdict(run({"a": "f", "b": "f"}), retest) == "fail"
    assert verdict(run({"a": "f"}, {"a": "", "lost": ""}), retest) == "fail"
    assert verdict(run({"a": "f"}, problems=[Problem(summary="exit 3")]), retest) == "fail"
    assert verdict(run({}, state=JobState.NO_DEVICE), retest) == "incomplete"
    assert verdict(retest) == "incomplete"


def test_a_whole_retest_supersedes_problems_but_a_skip_erases_no_failure():
    assert verdict(run({}, problems=[Problem(summary="build")]), run({"a": "p"})) == "pass"
    for later in "sdn":
        assert verdict(run({"a": "f", "b": "p"}), run({"a": later, "b": "p"})) == "fail"


def test_every_share_of_a_split_job_is_needed():
    share, rest = run({"a": "p"}, job=spec(only=["a"])), run({"b": "p"}, job=spec(exclude=["a"]))
    assert [verdict(share, rest), verdict(share), verdict(rest)] == ["pass", "incomplete", "incomplete"]


def test_a_job_that_was_handed_on_is_finished_by_the_next():
    sick = run({"a": "p", "b": "f", "c": ""}, state=JobState.HANDED_ON)
    assert verdict(sick, run({"b": "p", "c": "p"}, job=spec(exclude=["a"]))) == "pass"
    assert verdict(sick, run({"c": "p"}, job=spec(exclude=["a", "b"]))) == "fail"


def test_a_job_that_should_compare_and_did_not_is_incomplete():
    comparing = spec(compare=True)
    assert judge(plan(comparing), [run({"a": "p"}, job=comparing)]).verdict == "incomplete"


def test_an_optional_device_is_ignored_only_while_absent():
    gpu = spec("gpu")
    both = plan(spec(), gpu, optional=["gpu"])
    absent = run({}, job=gpu, state=JobState.NO_DEVICE, required=False)
    assert judge(both, [run({"a": "p"}), absent]).verdict == "pass"
    assert judge(both, [run({"a": "p"}), run({"a": "f"}, job=gpu, required=False)]).verdict == "fail"
    assert judge(plan(gpu, optional=["gpu"]), [absent]).verdict == "incomplete"


def test_a_device_that_a_retest_adds_counts():
    assert verdict(run({"a": "p"}), run({"a": "f"}, job=spec("gpu"))) == "fail"
    assert verdict(run({"a": "p"}), run({}, job=spec("gpu"), state=JobState.NO_DEVICE)) == "incomplete"


@pytest.mark.parametrize(
    ("selection", "off", "expected"),
    [
        (PARTIAL, ["a"], "pass"),
        (PARTIAL, [], "incomplete"),
        (Selection(everything=True), ["a"], "incomplete"),
    ],
)
def test_a_device_may_sit_out_only_a_few_tests_that_are_declared_for_others(selection, off, expected):
    cpu, gpu = spec(selection=selection), spec("gpu", selection=selection)
    assert (
        judge(plan(cpu, gpu), [run({"a": "p"}, job=cpu), run({"a": "s"}, job=gpu, off=off)]).verdict
        == expected
    )


def test_a_test_that_ran_nowhere_is_named():
    runs = [run({"a": "p", "b": "s", "c": "s"}), run({"a": "p", "b": "p", "c": "s"}, job=spec("gpu"))]
    assert judge(plan(spec(), spec("gpu")), runs).never_ran == ("c",)


def test_a_test_is_lost_only_if_it_really_ran_and_the_job_is_done():
    head, base = {"a": "p", "b": "s", "c": "s"}, {"a": "", "b": "p", "c": "s", "d": "", "e": "s"}
    assert [lost.id for lost in judge(plan(), [run(head, base)]).changed(ChangeKind.LOST)] == ["b", "d"]
    assert not judge(plan(), [run(head, base, state=JobState.RUNNING)]).changes


def test_a_base_that_cannot_run_makes_no_skip_a_loss():
    broken = run({"a": "p", "b": "s"}, {"a": "", "b": ""}, base_problems=[Problem(summary="build failed")])
    judgement = judge(plan(), [broken])
    assert judgement.verdict == "pass"
    assert "build failed" in judgement.notes[0]


WORDS = st.sampled_from(["p"] * 8 + ["ffff", "fppp", "fpfp", "c", "s", "n"])
STATES = st.sampled_from([JobState.DONE] * 24 + list(JobState))


@settings(max_examples=150)
@given(st.dictionaries(st.sampled_from("abcd"), st.tuples(WORDS, WORDS), min_size=1), st.data())
def test_a_pass_means_that_every_test_has_a_result_and_no_unexcused_failure(tests, data):
    split = data.draw(st.sets(st.sampled_from(sorted(tests))))
    jobs = [(spec(exclude=sorted(split)), tests.keys() - split)] + [
        (spec(only=[test]), {test}) for test in sorted(split)
    ]
    runs = []
    for job, ids in data.draw(st.permutations(jobs))[data.draw(st.sampled_from([0, 0, 0, 1])) :]:
        whole = run({i: tests[i][0] for i in sorted(ids)}, {i: tests[i][1] for i in sorted(ids)}).report
        pieces = [TestReport(planned=whole.planned)] + [
            TestReport(**{name: [result]})
            for name in ("results", "reruns", "base_results")
            for result in getattr(whole, name)
        ]
        dropped = data.draw(st.integers(1, 3 * len(pieces)))
        kept = data.draw(st.permutations(pieces[:dropped] + pieces[dropped + 1 :]))
        runs.append(job_of(spec=job, state=data.draw(STATES), report=TestReport.joined(kept)))

    if verdict(*runs) != "pass":
        return
    seen = TestReport.joined(job.report for job in runs)
    assert len(runs) == len(jobs)
    assert {result.id for result in seen.results if result.status is not Status.NOT_RUN} == tests.keys()
    assert any(result.status.ran for result in seen.results)
    for test in tests:
        head = [result.status for result in seen.results + seen.reruns if result.id == test]
        base = [result.status for result in seen.base_results if result.id == test and result.status.ran]
        failures = [status for status in head if status.is_failure]
        once = len(failures) == 1 and Status.PASSED in head and base
        assert not failures or set(failures) <= set(base) or once


def test_reruns_do_not_stand_in_for_a_first_run():
    whole = run({"a": "ffff"}, {"a": "fff"})
    assert (
        verdict(whole.model_copy(update={"report": whole.report.model_copy(update={"results": ()})}))
        == "fail"
    )


def test_a_file_that_imports_on_neither_side_is_no_test_run():
    job = spec(suite=Suite(type="pytest", root="t"))
    failed = [Result(id="t/test_a.py", status=Status.FAILED, in_setup=True)]
    report = TestReport(
        planned=[ListedTest(id="t/test_a.py", path="t/test_a.py")], results=failed, base_results=failed
    )
    assert judge(plan(job), [job_of(spec=job, state=JobState.DONE, report=report)]).verdict == "incomplete"


@pytest.mark.parametrize(
    ("root", "changed", "expected"),
    [
        ("t", "pkg/sums.py", "incomplete"),
        ("t", "src/wrap.cpp", "incomplete"),
        ("t", "t/test_a.py", "pass"),
        (".", "src/wrap.cpp", "incomplete"),
        (".", "t/a.cl", "pass"),
    ],
)
def test_tests_of_an_installed_copy_do_not_pass_a_change_to_the_package(root, changed, expected):
    job = spec(suite=Suite(type="pytest", root=root, sources=["/src/", "/t/"]))
    change = plan(job).model_copy(update={"files": (FileChange(changed, changed),)})
    judgement = judge(change, [run({"a": "p"}, job=job, installed=["pkg"])])
    assert judgement.verdict == expected
    assert "installed copy of pkg" in judgement.notes[0]
