from hypothesis import given
from hypothesis import strategies as st

from kernelgate.model.results import AnyReport, ListedTest, Result
from kernelgate_bot.github.models import IssueEvent
from kernelgate_bot.publish.labels import label_changes
from tests.support.bench import CONFIG, FILES, ONE, SUITE, TWO, open_bench, report_of

POLICY = """
labels:
  names: {testing: "area: tests", urgency_normal: P2}
  rules:
    tooling: {paths: [scripts/], title_tags: [tools], color: "123456", description: Scripts}
  author_may_set: [bug, urgency_high]
"""


async def test_title_tags_and_paths_label_a_change_to_test_config(hub, tmp_path):
    config = "suites:\n  tests: {type: ctest, root: test, configure: cmake -B build, build_dir: build}\n"
    async with open_bench(hub, tmp_path, {CONFIG: config, "test/CMakeLists.txt": "set(A 1)\n"}) as bench:
        number = await bench.pull({"test/CMakeLists.txt": "\n"}, "[Docs][tests] Drop an old option")

        assert await bench.labels(number) == ["documentation", "testing", "urgency_normal"]


async def test_labels_take_the_base_branchs_names_and_are_created_with_their_looks(hub, tmp_path):
    async with open_bench(hub, tmp_path, FILES | {CONFIG: SUITE + POLICY}) as bench:
        number = await bench.pull({CONFIG: SUITE, "scripts/x.sh": "true\n", **bench.edit()})

        assert await bench.labels(number) == ["P2", "area: tests", "tooling"]
        created = await bench.maintainer.request("GET", "/labels/tooling")
        assert (created["color"], created["description"]) == ("123456", "Scripts")


async def test_a_persons_choice_wins_for_good(bench):
    person = bench.maintainer
    number = await bench.pull(branch="work")

    await person.unlabel(number, "testing")
    await person.label(number, "documentation", "urgency_high")
    await person.push("work", bench.edit())

    assert await bench.labels(number) == ["documentation", "urgency_high"]
    assert "Urgency high: set by a person" in await bench.comment(number)
    await bench.say(number, "/urgency LOW\n/label Testing\n/unlabel documentation")
    assert await bench.labels(number) == ["testing", "urgency_low"]
    await person.unlabel(number, "testing")
    assert await bench.labels(number) == ["urgency_low"]


async def test_an_outsider_sets_only_listed_labels_and_cannot_raise_the_urgency(hub, tmp_path):
    async with open_bench(hub, tmp_path, FILES | {CONFIG: SUITE + POLICY}) as bench:
        outsider = bench.project.outsider
        await outsider.fork()
        urgent = await bench.maintainer.open_issue("Wrong sums")
        await bench.maintainer.label(urgent, "urgency_high")
        number = await bench.pull(None, "[HOTFIX] Mine first", f"Fixes #{urgent}", by=outsider)

        await bench.say(number, "/label bug\n/label urgency_high\n/label tooling\n/urgency high", by=outsider)
        await bench.say(number, "/unlabel bug", by=bench.project.person("passer-by"))

        assert await bench.labels(number) == ["P2", "area: tests", "bug", "needs-ok-to-test"]


async def test_urgency_follows_the_evidence_and_orders_the_queue(bench):
    urgent = await bench.maintainer.open_issue("Wrong sums")
    await bench.maintainer.label(urgent, "urgency_high")
    normal = await bench.pull()
    high = await bench.pull(body=f"Closes #{urgent}")
    blocker = await bench.pull(title="[HOTFIX] Sums")

    assert "Urgency high: closes an urgent issue" in await bench.comment(high)
    assert await bench.labels(blocker) == ["testing", "urgency_blocker"]
    wire = await bench.wire()
    for number in (blocker, high, normal):
        assert (await wire.work()).source.head == await bench.maintainer.head_sha(number)


async def test_disabling_a_test_that_fails_on_base_is_urgent(bench):
    wire = await bench.wire()
    marked = f"import pytest\n@pytest.mark.skip(reason='#7')\n{FILES['tests/test_a.py']}"
    number = await bench.pull({"tests/test_a.py": marked})
    report = report_of({ONE: "skipped", TWO: "passed"})
    base = AnyReport(
        compared=True,
        base_planned=[ListedTest(id=test, path="tests/test_a.py") for test in (ONE, TWO)],
        base_results=[Result(id=ONE, status="failed")],
    )
    await wire.work(AnyReport.joined([report, base]))

    assert (await bench.check(number)).conclusion == "success"
    assert await bench.labels(number) == ["disables-tests", "testing", "urgency_high"]


NAMES = st.sampled_from("abcd")


@given(st.lists(st.tuples(NAMES, st.booleans(), st.sampled_from(["bot", "person"]))), st.sets(NAMES))
def test_the_bot_never_undoes_what_a_person_did(history, earned):
    events = [
        IssueEvent(id=n, event="labeled" if on else "unlabeled", actor={"login": who}, label={"name": name})
        for n, (name, on, who) in enumerate(history)
    ]
    present = {name for name, on in {name: on for name, on, _ in history}.items() if on}
    choices = {name: on for name, on, who in history if who == "person"}

    add, remove = label_changes(earned, present, choices, events, "bot")

    assert (present | set(add)) - set(remove) == {
        name for name in "abcd" if choices.get(name, name in earned)
    }
