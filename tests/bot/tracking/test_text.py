from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from kernelgate.disabled.blockers.state import BlockerStatus, State
from kernelgate.disabled.probes import Action, Decision
from kernelgate.engine.plan.configs import NO_CONFIG
from kernelgate.model.markers import Kind, Marker, Scope
from kernelgate.model.observations import Seen, Sighting
from kernelgate_bot.store.rows import Repo
from kernelgate_bot.store.tracking_rows import Stage, TrackedMarker, Tracker
from kernelgate_bot.tracking.assessing import Assessed
from kernelgate_bot.tracking.issue import render_issue
from kernelgate_bot.tracking.state import TrackingState
from kernelgate_bot.tracking.text import blocker_link, fenced_patch

REPO = Repo(
    id=1, installation_id=1, full_name="a/b", private=False, default_branch="main", clone_url="", html_url=""
)
PIECES = ["@maintainer", "#12", "a/b#3", "<b>", "[x](y)", "`", "```", "\n", "\n\n", " ", "|", "\\", "word"]
texts = st.lists(st.sampled_from(PIECES), max_size=6).map("".join)


@settings(max_examples=60)
@given(texts, texts, st.sampled_from(Stage))
def test_no_text_of_a_marker_mentions_or_links_in_the_tracking_issue(name, remark, stage):
    marker = Marker(name, 1, 1, name, Kind.DISABLED, "lit-xfail", Scope.FILE, remark, (remark,))
    tracked = TrackedMarker(
        **{"repository_id": 1, "key": "k", "blob": "", "first_seen": 0, "changed_at": 0},
        marker=marker,
        statuses=[BlockerStatus(remark, State.UNREADABLE, title=name, detail=remark)],
        stage=stage,
        finding=remark,
        seen=Seen((name,), (), (Sighting("cpu", "default", "skipped", remark),)),
    )
    tracker = Tracker(repository_id=1, repo=REPO, head_sha="", config=NO_CONFIG)
    state = TrackingState(
        tracker, [Assessed(tracked, {}, [], Decision(Action.KEEP, ""))], [], {}, None, [], 0
    )

    blocks = MarkdownIt().parse(render_issue(state, [], [], "", None))

    tokens = [token for block in blocks for token in block.children or ()]
    assert not set("@#<") & set("".join(token.content for token in tokens if token.type == "text"))
    assert [token.content for token in tokens if token.type in ("link_open", "html_inline")] == [
        "<sub>",
        "</sub>",
    ]


@given(texts)
def test_a_patch_comes_out_of_its_fence_unchanged(text):
    (fence,) = MarkdownIt().parse(fenced_patch(f"{text}\n"))
    assert fence.content == f"{text}\n"


def test_a_blocker_is_linked_only_in_the_form_that_leaves_no_backlink():
    def link(url):
        return blocker_link(BlockerStatus("a/b#3", State.OPEN, url=url))

    assert link("https://github.com/a/b/pull/3") == "[`a/b#3`](https://redirect.github.com/a/b/pull/3)"
    assert link("https://git.example/a/b/pull/3") == "`a/b#3`"
