"""Whose failure it is, and what a retest clears."""

import pytest

from kernelgate.config.models import DeviceRule, Suite
from kernelgate.engine.plan.model import Plan, PlannedJob
from kernelgate.engine.verdict.evidence import cacheable, digest, environment_error, is_same_failure
from kernelgate.engine.verdict.judging import judge
from kernelgate.model.jobs import Cell, JobState, Selection, TestJob, TestSpec
from kernelgate.model.results import ListedTest, Result, Status, TestReport

SUITE = Suite(type="ctest", root="t", build_dir="b")
SPEC = TestSpec(
    cell=Cell("s", "cpu", "default"), suite=SUITE, base_suite=SUITE, selection=Selection(everything=True)
)
RULE = DeviceRule(match="cpu")


def failure(log, status=Status.FAILED, **fields):
    result = Result(id="b", status=status, log=log, order="after a", **fields)
    return result.model_copy(update={"digest": digest(result)})


RUNS = {
    "p": Result(id="b", status=Status.PASSED, order="after a"),
    "s": Result(id="b", status=Status.SKIPPED),
    "t": Result(id="b", status=Status.PASSED, retried=True),
    "f": failure("1 != 2"),
    "g": failure("1 != 3"),
    "c": failure("1 != 2", Status.CRASHED),
    "e": failure("write: No space left on device"),
    "u": failure("the fixture raised", in_setup=True),
    "r": Result(id="b", status=Status.FAILED, log="1 != 2"),
    "o": failure("1 != 2").model_copy(update={"order": "after z"}),
}


def runs(word):
    """Return a run for each letter. A capital is a run alone."""
    return [RUNS[letter.lower()].model_copy(update={"alone": letter.isupper()}) for letter in word]


def job(head, base="", *, alone=False):
    """Return a job that runs the test `b`, after a passing `a` unless it is alone."""
    first = [Result(id="a", status=Status.PASSED), *runs(head[:1])][alone:]
    planned = [ListedTest(id=result.id) for result in first]
    report = TestReport(planned=planned, results=first, reruns=runs(head[1:]), base_results=runs(base))
    spec = SPEC.model_copy(update={"only": ("b",) if alone else None})
    return TestJob(spec=spec, rule=RULE, commit="head", state=JobState.DONE, report=report)


def judged(*jobs, **plan):
    return judge(Plan(jobs=[PlannedJob(spec=SPEC, device=RULE)], **plan), jobs)


@pytest.mark.parametrize(
    ("head", "base", "blame", "verdict"),
    [
        ("ffff", "fffF", "already_failing", "pass"),
        ("ffffP", "fff", "already_failing", "pass"),
        ("ffff", "fff", "no_baseline", "fail"),
        ("ffff", "fffP", "new", "fail"),
        ("ffffG", "fffF", "new", "fail"),
        ("gggg", "fffF", "new", "fail"),
        ("ffgf", "fffF", "new", "fail"),
        ("cccc", "fffF", "new", "fail"),
        ("ffff", "oooF", "no_baseline", "fail"),
        ("rrrr", "rrrR", "no_baseline", "fail"),
        ("fppp", "ppp", "new", "fail"),
        ("fpfp", "pfp", "flaky", "pass"),
        ("fpfp", "pgp", "new", "fail"),
        ("ffff", "pfp", "new", "fail"),
        ("fffffffffp", "pppppppppf", "new", "fail"),
        ("t", "", "flaky", "pass"),
        ("eeee", "eeeE", "environment", "incomplete"),
        ("uuuu", "uuuU", "environment", "incomplete"),
        ("eeee", "ppp", "new", "fail"),
        ("eeee", "fffF", "new", "fail"),
        ("ffff", "eeeE", "no_baseline", "fail"),
        ("fppp", "", "no_baseline", "fail"),
        ("ffff", "s", "no_baseline", "fail"),
        ("p", "fff", "fixed", "pass"),
        ("p", "eee", None, "pass"),
        ("p", "fp", None, "pass"),
    ],
)
def test_a_failure_is_excused_only_on_evidence(head, base, blame, verdict):
    judgement = judged(job(head, base))
    assert (judgement.outcomes[1].blame, judgement.verdict) == (blame, verdict)


@pytest.mark.parametrize(("head", "base"), [("ffff", "fffF"), ("fpfp", "pfp"), ("t", "")])
def test_an_empty_list_of_excuses_excuses_nothing(head, base):
    judgement = judged(job(head, base), excuse=())
    assert (judgement.verdict, len(judgement.blocking), judgement.excused) == ("fail", 1, [])


def test_a_job_in_which_nothing_passed_does_not_pass():
    only_old = job("ffff", "fffF", alone=True).model_copy(update={"spec": SPEC})
    assert judged(only_old).gaps == ("s on cpu: no test passed.",)


def test_the_outcome_gives_the_counts_and_the_difference():
    outcome = judged(job("gggg", "ffp")).outcomes[1]
    assert "4 of 4 runs with this change and 2 of 3 on the base" in outcome.explanation
    assert outcome.difference == "- 1 != 2\n+ 1 != 3"


@pytest.mark.parametrize(
    ("head", "clears"), [("ffffF", True), ("fppp", True), ("ffffP", False), ("f", False)]
)
def test_a_retest_alone_clears_only_a_failure_that_needs_no_earlier_test(head, clears):
    failed = job(head, "ppp")
    assert list(judged(failed).outcomes[1].retest_with) == ([] if clears else ["a"])
    assert judged(failed, job("p", alone=True)).verdict == ("pass" if clears else "fail")
    assert judged(failed, job("p"), job("p")).verdict == "pass"


def test_a_second_retest_alone_clears_no_more_than_the_first():
    assert judged(job("ffffP", "ppp"), job("f", alone=True), job("p", alone=True)).verdict == "fail"


@pytest.mark.parametrize(
    ("head", "base", "same"),
    [
        ("a.c:9: took 12.5 ms at 0x7f12ab34cd56", ["a.c:4: took 3 ms at 0x55aa00112233"], True),
        ("12:00:01 cannot parse /tmp/x1/a.cl", ["13:10:11 cannot parse /tmp/y2/a.cl"], True),
        ("[77] 1 of 500 failed", ["[81] 1 of 500 failed", "[85] 1 of 500 failed"], True),
        ("[77] 500 of 500 failed", ["[81] 1 of 500 failed", "[85] 1 of 500 failed"], False),
        ("error 3.1e-06", ["error 2.5e-06", "error -4e-06"], True),
        ("error 0.5", ["error 2.5e-06", "error 4e-06"], False),
        ("error nan", ["error 2.5e-06", "error 4e-06"], False),
        ("axpy failed", ["gemm failed", "scan failed"], False),
        ("got 0xdeadbeef", ["got 0xdeadbeee"], False),
        ("got -1", ["got 1"], False),
    ],
)
def test_only_what_varies_on_the_base_is_noise(head, base, same):
    assert is_same_failure(failure(head), map(failure, base)) == same


def test_a_clipped_log_hides_no_difference():
    head, base = (failure(log).model_copy(update={"log": "a\n[...]\nz"}) for log in ("a\n1\nz", "a\n2\nz"))
    assert not is_same_failure(head, [base, base])
    assert is_same_failure(base, [base])


@pytest.mark.parametrize(
    ("log", "expected"),
    [
        ("RuntimeError: CUDA out of memory. Tried to allocate 2 GiB", True),
        ("clGetPlatformIDs failed: PLATFORM_NOT_FOUND_KHR", True),
        ("no ROCm-capable device is detected", True),
        ("./blas: error while loading shared libraries: libcublas.so.12", True),
        ("Failed to initialize NVML", True),
        ("CUDA error: an illegal memory access was encountered", False),
        ("assert 1 == 2", False),
    ],
)
def test_errors_of_the_environment_are_recognised(log, expected):
    assert environment_error(failure(f"running\n{log}")) == (log if expected else None)


@pytest.mark.parametrize(("word", "kept"), [("ffpF", True), ("pep", False), ("uuu", False), ("rrr", False)])
def test_only_results_that_are_evidence_are_cached(word, kept):
    assert cacheable(runs(word)) == (runs(word) if kept else [])
