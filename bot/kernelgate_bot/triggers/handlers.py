"""The handler for each kind of task."""

from kernelgate_bot.scheduler import leases, workflows
from kernelgate_bot.store.rows import TaskKind
from kernelgate_bot.tracking import flow
from kernelgate_bot.triggers import merge_groups, pulls, retention, sweep
from kernelgate_bot.triggers.branches import flow as branches
from kernelgate_bot.triggers.worker import Handler

SCHEDULES = {
    TaskKind.INSTALLATIONS: Handler(sweep.sweep_installations),
    TaskKind.REDELIVERY: Handler(sweep.ask_for_redelivery),
    TaskKind.LEASES: Handler(leases.take_back_expired),
    TaskKind.RETENTION: Handler(retention.expire),
}
"""The tasks that are woken at start. Each then says when it is next due."""

HANDLERS = SCHEDULES | {
    TaskKind.PULL: Handler(pulls.reconcile, pulls.give_up),
    TaskKind.MERGE_GROUP: Handler(merge_groups.reconcile, merge_groups.give_up),
    TaskKind.BRANCH: Handler(branches.reconcile, branches.give_up),
    TaskKind.BISECTION: Handler(branches.wake_branch),
    TaskKind.OPEN_PULLS: Handler(sweep.sweep_open_pulls),
    TaskKind.TRACKING: Handler(flow.reconcile),
    TaskKind.WORKFLOWS: Handler(workflows.reconcile),
}
