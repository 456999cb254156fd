"""Check the App, as GitHub describes it, against what the bot needs."""

from collections.abc import Collection, Mapping, Sequence
from http import HTTPStatus

from yarl import URL

from kernelgate.model.record import Record
from kernelgate_bot.github.models import HookDelivery, Installation
from kernelgate_cli.install.findings import Finding, failed, not_checked, ok, warning
from kernelgate_cli.install.manifest import EVENTS, PERMISSIONS

_LEVELS = {"read": 1, "write": 2, "admin": 3}
_OPTIONAL = {"contents": "re-enabling pull requests", "actions": "workflow devices"}


class Rights(Record):
    html_url: str
    permissions: dict[str, str]
    events: tuple[str, ...]


class Registered(Rights):
    id: int
    name: str


class Installed(Rights, Installation):
    pass


class HookConfig(Record):
    url: str = ""
    content_type: str = "form"
    secret: str | None = None
    insecure_ssl: str | int = "0"


class Attempt(HookDelivery):
    event: str
    status_code: int


def _lacking(held: Mapping[str, str], wanted: Mapping[str, str]) -> list[str]:
    return [
        f"{name}: {level}"
        for name, level in wanted.items()
        if _LEVELS.get(held.get(name, ""), 0) < _LEVELS.get(level, 0)
    ]


def _unsubscribed(rights: Rights, wanted: Collection[str]) -> list[str]:
    return [event for event in wanted if event not in rights.events]


def judge_permissions(app: Registered) -> Finding:
    where = "under Permissions & events in the App's settings"
    if lacking := _lacking(app.permissions, PERMISSIONS):
        return failed("permissions", f"lacks {', '.join(lacking)}", f"grant them {where}")
    if spare := _lacking(PERMISSIONS | dict.fromkeys(_OPTIONAL, "write"), app.permissions):
        return warning("permissions", f"the bot never uses {', '.join(spare)}", f"withdraw them {where}")
    optional = (
        f"{use} {'allowed' if app.permissions.get(name) == 'write' else f'need {name}: write'}"
        for name, use in _OPTIONAL.items()
    )
    return ok("permissions", "; ".join(["has all that is required", *optional]))


def judge_events(app: Registered) -> Finding:
    if missing := _unsubscribed(app, EVENTS):
        mend = "subscribe under Permissions & events in the App's settings"
        return failed("events", f"not subscribed to {', '.join(missing)}", mend)
    return ok("events", ", ".join(app.events))


def judge_installations(app: Registered, installations: Sequence[Installed]) -> list[Finding]:
    problems = []
    if not installations:
        problems.append(("there are none", f"install the App: {app.html_url}/installations/new"))
    for each in installations:
        behind = _lacking(each.permissions, app.permissions)
        behind += [f"{event} events" for event in _unsubscribed(each, app.events)]
        if each.suspended_at:
            problems.append((f"{each.id} is suspended", f"unsuspend it: {each.html_url}"))
        elif behind:
            detail = f"{each.id} has not accepted {', '.join(behind)}"
            problems.append((detail, f"its owner accepts the request: {each.html_url}"))
    fine = ok("installations", f"{len(installations)}, with all the App's permissions and events")
    return [failed("installations", *problem) for problem in problems] or [fine]


def judge_webhook(hook: HookConfig, public_url: str | None) -> Finding:
    wanted = f"{public_url or 'https://HOST'}/webhook"
    where = "under Webhook in the App's settings"
    if not hook.url:
        return failed("webhook", "the App has no webhook", f"make it active, with the URL {wanted}, {where}")
    url = URL(hook.url).with_user(None).with_query(None)
    if (str(url) != str(URL(wanted))) if public_url else not url.path.endswith("/webhook"):
        mend = f"set the URL to {wanted} {where}, or correct KERNELGATE_PUBLIC_URL"
        return failed("webhook", f"GitHub sends events to {url}", mend)
    if hook.content_type != "json":
        mend = 'send {"content_type": "json"} to PATCH /app/hook/config as the App'
        return failed("webhook", f"the content type is {hook.content_type}, and the bot reads json", mend)
    if not hook.secret:
        return failed("webhook", "GitHub does not sign events", f"enter KERNELGATE_WEBHOOK_SECRET {where}")
    if str(hook.insecure_ssl) != "0":
        return warning(
            "webhook", "GitHub does not verify the certificate", f"enable SSL verification {where}"
        )
    return ok("webhook", f"signed JSON to {url}")


def judge_delivery(last: Attempt | None) -> list[Finding]:
    """Check the last delivery. GitHub never shows its secret, so only this tells whether it is ours."""
    if last is None:
        return not_checked("GitHub has sent nothing lately; comment on an issue and try again", "deliveries")
    which = f"the last one ({last.event}, {last.delivered_at:%Y-%m-%d %H:%M %Z})"
    again = "then redeliver it under Advanced in the App's settings"
    if last.status == "OK":
        return [ok("deliveries", f"the bot accepted {which}, so GitHub has its secret")]
    if last.status_code == HTTPStatus.UNAUTHORIZED:
        mend = f"make the App's webhook secret equal to KERNELGATE_WEBHOOK_SECRET, {again}"
        return [failed("deliveries", f"the bot refused the signature of {which}", mend)]
    mend = f"start the bot and let GitHub reach the webhook URL, {again}"
    return [failed("deliveries", f"{which} failed: {last.status}", mend)]
