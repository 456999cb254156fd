"""What `kernelgate doctor` reports."""

from collections import Counter
from collections.abc import Sequence
from enum import StrEnum
from typing import Self

from kernelgate.model.record import Record
from kernelgate_cli.terminal import one_line


class Status(StrEnum):
    OK = "ok"
    WARNING = "warning"
    FAILED = "failed"
    NOT_CHECKED = "not_checked"


class Finding(Record):
    check: str
    status: Status
    detail: str
    mend: str | None = None

    def without(self, secrets: Sequence[str]) -> Self:
        """Return a copy with the secrets redacted, since other programs' errors may quote anything."""
        detail = self.detail
        for secret in filter(None, secrets):
            detail = detail.replace(secret, "[redacted]")
        return self.model_copy(update={"detail": detail})


def ok(check: str, detail: str) -> Finding:
    return Finding(check=check, status=Status.OK, detail=detail)


def warning(check: str, detail: str, mend: str) -> Finding:
    return Finding(check=check, status=Status.WARNING, detail=detail, mend=mend)


def failed(check: str, detail: object, mend: str) -> Finding:
    return Finding(check=check, status=Status.FAILED, detail=str(detail) or "no answer", mend=mend)


def not_checked(why: str, *checks: str) -> list[Finding]:
    return [Finding(check=check, status=Status.NOT_CHECKED, detail=why) for check in checks]


def describe(part: str, findings: Sequence[Finding]) -> list[str]:
    width = max(len(each.check) for each in findings)
    counts = Counter(each.status for each in findings)
    words = {status: status.replace("_", " ") for status in Status}
    lines = [f"{part}: {', '.join(f'{counts[s]} {words[s]}' for s in Status if counts[s])}"]
    for each in findings:
        word = words[each.status].upper() if each.status is Status.FAILED else words[each.status]
        lines.append(f"  {word:11}  {each.check:{width}}  {' '.join(each.detail.split())}")
        if each.mend:
            lines.append(f"  {'':11}  {'':{width}}  To mend: {each.mend}")
    return [one_line(line) for line in lines]
