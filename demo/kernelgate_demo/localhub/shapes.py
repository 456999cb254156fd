"""Render the state as GitHub's JSON, for responses and webhooks."""

import time
from dataclasses import dataclass
from urllib.parse import quote

from kernelgate_demo.localhub.gitdir import Commit
from kernelgate_demo.localhub.state import (
    Account,
    App,
    CheckRun,
    CheckSuite,
    Comment,
    Installation,
    Issue,
    Json,
    Label,
    Pull,
    Record,
    Repo,
    State,
)

REACTIONS = ("+1", "-1", "laugh", "confused", "heart", "hooray", "rocket", "eyes")
_USER_LINKS = "events followers following gists organizations received_events repos starred subscriptions"
_REPO_LINKS = (
    "archive assignees blobs branches collaborators comments commits compare contents contributors "
    "deployments downloads events forks git_commits git_refs git_tags hooks issue_comment issue_events "
    "issues keys labels languages merges milestones notifications pulls releases stargazers statuses "
    "subscribers subscription tags teams trees"
)
_REPO_COUNTS = (
    "forks forks_count network_count size stargazers_count subscribers_count watchers watchers_count"
)
_REPO_FLAGS = "archived disabled has_discussions has_downloads has_pages has_projects has_wiki"
_REPO_CONSTANTS: Json = {
    **dict.fromkeys(_REPO_COUNTS.split(), 0),
    **dict.fromkeys(_REPO_FLAGS.split(), False),
    **dict.fromkeys(("description", "homepage", "language", "license", "mirror_url")),
    "has_issues": True,
    "topics": [],
}


def stamp(moment: float | None) -> str | None:
    return None if moment is None else time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(moment))


def node_id(record: Record) -> str:
    return f"{type(record).__name__}_{record.id}"


def identity(record: Record) -> Json:
    return {"id": record.id, "node_id": node_id(record)}


def dated(record: Record) -> Json:
    return {**identity(record), "created_at": stamp(record.created), "updated_at": stamp(record.updated)}


def links(url: str, names: str) -> Json:
    return {f"{name}_url": f"{url}/{name}" for name in names.split()}


def simple_commit(commit: Commit) -> Json:
    who = {"name": commit.name, "email": commit.email}
    return {
        "id": commit.sha,
        "tree_id": commit.tree,
        "message": commit.message,
        "timestamp": commit.date,
        "author": who,
        "committer": who,
    }


def _association(repo: Repo, user: Account) -> str:
    return "OWNER" if user is repo.owner else "COLLABORATOR" if user in repo.roles else "NONE"


@dataclass(frozen=True)
class Shapes:
    state: State

    def api(self, repo: Repo) -> str:
        return f"{self.state.api}/repos/{repo.full_name}"

    def web(self, repo: Repo) -> str:
        return f"{self.state.url}/{repo.full_name}"

    def page(self, issue: Issue) -> str:
        return f"{self.web(issue.repo)}/{'pull' if isinstance(issue, Pull) else 'issues'}/{issue.number}"

    def user(self, user: Account) -> Json:
        url, page = f"{self.state.api}/users/{quote(user.login)}", f"{self.state.url}/{quote(user.login)}"
        return {
            **identity(user), **links(url, _USER_LINKS), "login": user.login, "type": user.type, "url": url,
            "html_url": page, "avatar_url": f"{page}.png", "gravatar_id": "", "site_admin": False,
        }  # fmt: skip

    def app(self, app: App) -> Json:
        page = f"{self.state.url}/apps/{app.slug}"
        return {
            **dated(app), "slug": app.slug, "name": app.slug, "client_id": app.client_id, "description": "",
            "owner": self.user(app.owner), "external_url": page, "html_url": page,
            "permissions": dict(app.permissions), "events": list(app.events),
        }  # fmt: skip

    def via(self, user: Account) -> Json:
        return {"performed_via_github_app": self.app(user.app) if user.app else None}

    def installation(self, installation: Installation) -> Json:
        app, account = installation.app, installation.account
        return {
            **dated(installation), "app_id": app.id, "app_slug": app.slug, "account": self.user(account),
            "target_id": account.id, "target_type": account.type, "repository_selection": "selected",
            "access_tokens_url": f"{self.state.api}/app/installations/{installation.id}/access_tokens",
            "repositories_url": f"{self.state.api}/installation/repositories",
            "html_url": f"{self.state.url}/settings/installations/{installation.id}",
            "permissions": dict(installation.permissions), "events": list(app.events),
            "single_file_name": None, "suspended_at": stamp(installation.suspended),
            "suspended_by": self.user(account) if installation.suspended else None,
        }  # fmt: skip

    def repo(self, repo: Repo) -> Json:
        url, page = self.api(repo), self.web(repo)
        still_open = sum(issue.state == "open" for issue in repo.listed())
        return {
            **dated(repo), **links(url, _REPO_LINKS), **_REPO_CONSTANTS,
            **dict.fromkeys(("clone_url", "git_url", "ssh_url"), f"{page}.git"),
            "name": repo.name, "full_name": repo.full_name, "owner": self.user(repo.owner), "url": url,
            "html_url": page, "svn_url": page, "private": repo.private, "fork": repo.parent is not None,
            "visibility": "private" if repo.private else "public", "default_branch": repo.default_branch,
            "open_issues": still_open, "open_issues_count": still_open, "pushed_at": stamp(repo.updated),
        }  # fmt: skip

    def commit(self, repo: Repo, commit: Commit) -> Json:
        url, who = self.api(repo), {"name": commit.name, "email": commit.email, "date": commit.date}

        def pointer(sha: str) -> Json:
            return {"sha": sha, "url": f"{url}/commits/{sha}", "html_url": f"{self.web(repo)}/commit/{sha}"}

        detail = {
            "author": who, "committer": who, "message": commit.message, "comment_count": 0,
            "tree": {"sha": commit.tree, "url": f"{url}/git/trees/{commit.tree}"},
            "url": f"{url}/git/commits/{commit.sha}",
        }  # fmt: skip
        return {
            **pointer(commit.sha), "node_id": f"Commit_{commit.sha}", "commit": detail, "author": None,
            "committer": None, "comments_url": f"{url}/commits/{commit.sha}/comments",
            "parents": [pointer(sha) for sha in commit.parents.split()],
        }  # fmt: skip

    def label(self, repo: Repo, label: Label) -> Json:
        return {
            **identity(label), "url": f"{self.api(repo)}/labels/{quote(label.name, safe='')}",
            "name": label.name, "color": label.color, "description": label.description or "",
            "default": False, "archived_at": None, "archived_by": None,
        }  # fmt: skip

    def _thread(self, issue: Issue) -> Json:
        return {
            **dated(issue), "number": issue.number, "title": issue.title, "body": issue.body,
            "state": issue.state, "closed_at": stamp(issue.closed), "user": self.user(issue.user),
            "labels": [self.label(issue.repo, label) for label in issue.labels],
            "author_association": _association(issue.repo, issue.user), "html_url": self.page(issue),
            "comments": len(issue.comments), "locked": False, "active_lock_reason": None, "assignee": None,
            "assignees": [], "milestone": None,
        }  # fmt: skip

    def issue(self, issue: Issue) -> Json:
        repo_url = self.api(issue.repo)
        url = f"{repo_url}/issues/{issue.number}"
        shape = {
            **self._thread(issue), **links(url, "comments events labels"), **self.via(issue.user), "url": url,
            "repository_url": repo_url, "state_reason": issue.state_reason, "reactions": _reactions(url, []),
        }  # fmt: skip
        if isinstance(issue, Pull):
            return {**shape, "draft": issue.draft, "pull_request": self._pull_links(issue)}
        return shape

    def _pull_links(self, pull: Pull) -> Json:
        page = self.page(pull)
        return {
            "url": f"{self.api(pull.repo)}/pulls/{pull.number}", "html_url": page, "diff_url": f"{page}.diff",
            "patch_url": f"{page}.patch", "merged_at": stamp(pull.closed) if pull.merged_by else None,
        }  # fmt: skip

    def _side(self, repo: Repo, ref: str, sha: str) -> Json:
        label, owner = f"{repo.owner.login}:{ref}", self.user(repo.owner)
        return {"label": label, "ref": ref, "sha": sha, "user": owner, "repo": self.repo(repo)}

    def listed_pull(self, pull: Pull) -> Json:
        repo_url = self.api(pull.repo)
        url, issue_url = f"{repo_url}/pulls/{pull.number}", f"{repo_url}/issues/{pull.number}"
        related = {
            "issue": issue_url, "comments": f"{issue_url}/comments", "commits": f"{url}/commits",
            "review_comments": f"{url}/comments", "review_comment": f"{repo_url}/pulls/comments",
            "statuses": f"{repo_url}/statuses/{pull.head_sha}",
        }  # fmt: skip
        everything = {**related, "self": url, "html": self.page(pull)}
        shape = {
            **self._thread(pull), **self._pull_links(pull),
            **{f"{name}_url": href for name, href in related.items()},
            "_links": {name: {"href": href} for name, href in everything.items()},
            "head": self._side(pull.head_repo, pull.head_ref, pull.head_sha),
            "base": self._side(pull.repo, pull.base_ref, pull.base_sha),
            "draft": pull.draft, "merge_commit_sha": pull.merge_sha, "auto_merge": None,
            "requested_reviewers": [], "requested_teams": [],
        }  # fmt: skip
        del shape["comments"]
        return shape

    def pull(self, pull: Pull) -> Json:
        return {
            **self.listed_pull(pull), "comments": len(pull.comments), "review_comments": 0,
            "commits": pull.commits, "mergeable": None, "mergeable_state": "unknown",
            **dict.fromkeys(("changed_files", "additions", "deletions"), 0),  # Required, but not counted.
            "merged": pull.merged_by is not None, "maintainer_can_modify": False,
            "merged_by": self.user(pull.merged_by) if pull.merged_by else None,
        }  # fmt: skip

    def comment(self, comment: Comment) -> Json:
        issue, repo_url = comment.issue, self.api(comment.issue.repo)
        url = f"{repo_url}/issues/comments/{comment.id}"
        return {
            **dated(comment), **self.via(comment.user), "url": url, "body": comment.body,
            "html_url": f"{self.page(issue)}#issuecomment-{comment.id}", "user": self.user(comment.user),
            "issue_url": f"{repo_url}/issues/{issue.number}",
            "author_association": _association(issue.repo, comment.user),
            "reactions": _reactions(url, [reaction.content for reaction in comment.reactions]),
        }  # fmt: skip

    def _suite_pulls(self, suite: CheckSuite) -> list[Json]:
        """Return the open pull requests at the suite's commit. GitHub leaves out those from forks."""
        repo = {"id": suite.repo.id, "name": suite.repo.name, "url": self.api(suite.repo)}
        return [
            {
                "id": pull.id, "number": pull.number, "url": f"{repo['url']}/pulls/{pull.number}",
                "head": {"ref": pull.head_ref, "sha": pull.head_sha, "repo": repo},
                "base": {"ref": pull.base_ref, "sha": pull.base_sha, "repo": repo},
            }
            for pull in suite.repo.pulls()
            if pull.head_sha == suite.commit.sha and pull.state == "open" and pull.head_repo is suite.repo
        ]  # fmt: skip

    def suite(self, suite: CheckSuite) -> Json:
        url, runs = f"{self.api(suite.repo)}/check-suites/{suite.id}", suite.latest()
        conclusions = {run.conclusion for run in runs}
        status = "queued" if not runs else "in_progress" if None in conclusions else "completed"
        worst_first = ("action_required", "cancelled", "timed_out", "failure", "success")
        conclusion = next((each for each in worst_first if each in conclusions), "neutral")
        return {
            **dated(suite), "url": url, "check_runs_url": f"{url}/check-runs", "app": self.app(suite.app),
            "head_sha": suite.commit.sha, "head_branch": suite.branch, "before": None, "after": None,
            "status": status, "conclusion": conclusion if status == "completed" else None,
            "head_commit": simple_commit(suite.commit), "latest_check_runs_count": len(runs),
            "pull_requests": self._suite_pulls(suite),
        }  # fmt: skip

    def check_run(self, run: CheckRun) -> Json:
        suite, repo = self.suite(run.suite), run.suite.repo
        url, page = f"{self.api(repo)}/check-runs/{run.id}", f"{self.web(repo)}/runs/{run.id}"
        output = {
            "title": run.title, "summary": run.summary, "text": run.text,
            "annotations_count": len(run.annotations), "annotations_url": f"{url}/annotations",
        }  # fmt: skip
        return {
            **identity(run), **{key: suite[key] for key in ("head_sha", "app", "pull_requests")},
            "name": run.name, "url": url, "html_url": page, "details_url": run.details_url or page,
            "status": run.status, "conclusion": run.conclusion, "external_id": run.external_id,
            "started_at": stamp(run.created), "completed_at": stamp(run.completed), "output": output,
            "check_suite": suite,
        }  # fmt: skip


def _reactions(url: str, contents: list[str]) -> Json:
    counts = {name: contents.count(name) for name in REACTIONS}
    return {"url": f"{url}/reactions", "total_count": len(contents), **counts}
