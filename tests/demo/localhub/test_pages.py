COMMENT = """<!-- marker -->
| Suite | Result |
|-|-|
| `a\\|b` | passed |

<details><summary>Why <code>x&lt;y</code></summary>

<script>alert(1)</script> <b onclick="alert(1)">bold</b>

![picture](http://127.0.0.1:9/picture.png) [link](javascript:alert(1))
</details>
"""


async def test_a_pull_requests_page_renders_markdown_and_keeps_other_html_as_text(hub, project, bot):
    async def read(url, status=200):
        async with hub.session.get(url) as reply:
            assert reply.status == status
            return await reply.text()

    sha = await project.maintainer.push("topic", {"a": "1"})
    number = await project.maintainer.open_pull("topic", "<i>Title</i>")
    await project.maintainer.open_issue("Driver bug")
    await project.maintainer.label(number, "testing")
    comment = (await bot(f"POST ~/issues/{number}/comments", {"body": COMMENT})).json
    check = {"name": "kernelgate", "head_sha": sha, "conclusion": "failure"}
    run = (
        await bot("POST ~/check-runs", {**check, "output": {"title": "1 failed", "summary": "**Bad**"}})
    ).json

    page = await read(comment["html_url"])
    for shown in (
        "stand-in",
        "&lt;i&gt;Title",
        "testing",
        "1 failed",
        "<td><code>a|b</code>",
        "<summary>Why <code>x&lt;y",
    ):
        assert shown in page
    for absent in ("<script>", "<b onclick", "<img", 'href="javascript', "marker"):
        assert absent not in page
    assert "<strong>Bad</strong>" in await read(run["html_url"])
    listing = await read(f"{hub.url}/acme/kernels")
    assert 'href="/acme/kernels/pull/1"' in listing
    assert 'href="/acme/kernels/issues/2"' in listing
    assert "acme/kernels" in await read(hub.url)

    project.repo.private = True
    await read(comment["html_url"], 404)
    assert "acme/kernels" not in await read(hub.url)
