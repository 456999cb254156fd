"""Comments on issues and pull requests, and reactions to them."""

from kernelgate_demo.localhub.calls import Call, Routes
from kernelgate_demo.localhub.refusals import found
from kernelgate_demo.localhub.routes.issues import BODY_LIMIT
from kernelgate_demo.localhub.shapes import REACTIONS, identity, stamp
from kernelgate_demo.localhub.state import Comment, Json, Reaction

routes = Routes()
READ, WRITE = "issues|pull_requests:read", "issues|pull_requests:write"


def _comment(call: Call) -> Comment:
    comments = (comment for issue in call.repo.listed() for comment in issue.comments)
    return found(next((each for each in comments if each.id == int(call.params["id"])), None))


def _announce(call: Call, comment: Comment, action: str, **more: object) -> Json:
    comment.issue.touch()
    shape, issue = call.shapes.comment(comment), call.shapes.issue(comment.issue)
    call.world.webhooks.emit(
        call.repo, "issue_comment", action, call.actor, only=None, issue=issue, comment=shape, **more
    )
    return shape


@routes("GET ~/issues/{number}/comments", READ)
async def list_comments(call: Call) -> list[Json]:
    return [call.shapes.comment(comment) for comment in call.page(call.issue().comments)]


@routes("POST ~/issues/{number}/comments", WRITE, status=201)
async def create_comment(call: Call) -> Json:
    issue = call.issue()
    call.may_change(issue)
    comment = Comment(issue, call.actor, call.body.need_text("body", BODY_LIMIT))
    issue.comments.append(comment)
    return _announce(call, comment, "created")


@routes("GET ~/issues/comments/{id}", READ)
async def get_comment(call: Call) -> Json:
    return call.shapes.comment(_comment(call))


@routes("PATCH ~/issues/comments/{id}", WRITE)
async def update_comment(call: Call) -> Json:
    comment = _comment(call)
    call.may_change(comment.issue, "write", author=comment.user)
    before, comment.body = comment.body, call.body.need_text("body", BODY_LIMIT)
    comment.touch()
    return _announce(call, comment, "edited", changes={"body": {"from": before}})


@routes("DELETE ~/issues/comments/{id}", WRITE, status=204)
async def delete_comment(call: Call) -> None:
    comment = _comment(call)
    call.may_change(comment.issue, "write", author=comment.user)
    comment.issue.comments.remove(comment)
    _announce(call, comment, "deleted")


def _reaction_shape(call: Call, reaction: Reaction) -> Json:
    user, created = call.shapes.user(reaction.user), stamp(reaction.created)
    return {**identity(reaction), "user": user, "content": reaction.content, "created_at": created}


@routes("GET ~/issues/comments/{id}/reactions", READ)
async def list_reactions(call: Call) -> list[Json]:
    return [_reaction_shape(call, reaction) for reaction in call.page(_comment(call).reactions)]


@routes("POST ~/issues/comments/{id}/reactions", WRITE)
async def react(call: Call) -> Json:
    comment = _comment(call)
    call.may_change(comment.issue)
    content = call.body.choice("content", REACTIONS) or call.body.need("content", str)
    reaction = next((it for it in comment.reactions if (it.user, it.content) == (call.actor, content)), None)
    if reaction is None:
        reaction, call.status = Reaction(call.actor, content), 201
        comment.reactions.append(reaction)
    return _reaction_shape(call, reaction)
