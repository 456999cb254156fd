from tests.support.bench import FILES


async def test_a_real_runner_turns_a_broken_test_red_and_its_fix_green_in_the_same_comment(bench):
    await bench.runner()
    broken = FILES["tests/test_a.py"].replace("pass", "assert 1 + 1 == 3", 1)
    number = await bench.pull({"tests/test_a.py": broken}, branch="work")

    check = await bench.verdict(number)
    (comment,) = await bench.bot_comments(number)
    print(comment.body)
    assert (check.conclusion, check.title) == ("failure", "1 of 2 tests failed")
    assert comment.body.startswith("### ❌ 1 of 2 tests failed\n")
    assert "assert (1 + 1) == 3" in comment.body
    assert "test_b.py" not in comment.body
    assert await bench.labels(number) == ["testing", "urgency_normal"]

    await bench.maintainer.push("work", bench.edit())

    assert (await bench.verdict(number)).conclusion == "success"
    (edited,) = await bench.bot_comments(number)
    assert edited.id == comment.id
    assert edited.body.startswith("### ✅ 2 tests passed\n")
