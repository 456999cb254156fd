"""The `disabled` marker. It is copied with the worker, so it may need only Python 3.9 and pytest 7."""

from __future__ import annotations

from collections.abc import Callable

import pytest

NAME = "kernelgate-disabled"
SKIP_PREFIX = "[disabled] "
_USAGE = 'disabled(on="pocl", until="#12", reason="why")'


class DisabledMarker:
    def __init__(self, device_matches: Callable[[str], bool]) -> None:
        self._device_matches = device_matches

    def reason(self, item: pytest.Item) -> str | None:
        """Return why the test is off here, if it is. `until` never turns a test on."""
        reasons = [self._reason(mark) for mark in item.iter_markers("disabled")]
        return next(filter(None, reasons), None)

    def _reason(self, mark: pytest.Mark) -> str | None:
        if mark.args:
            raise ValueError(f"its arguments need names, as in {_USAGE}")
        for name, value in mark.kwargs.items():
            if name not in ("on", "until", "reason"):
                raise ValueError(f"it has no argument `{name}`; write {_USAGE}")
            if not (isinstance(value, str) and value.strip()):
                raise ValueError(f"`{name}` must be text and not empty, as in {_USAGE}, but is {value!r}")
        on, until = mark.kwargs.get("on"), mark.kwargs.get("until")
        try:
            if on and not self._device_matches(on):
                return None
        except ValueError as error:
            raise ValueError(f'`on` must be a feature expression such as "gpu && !fp64": {error}') from None
        return str(mark.kwargs.get("reason", "no reason given")) + (f" (until {until})" if until else "")

    def pytest_configure(self, config: pytest.Config) -> None:
        config.addinivalue_line(
            "markers",
            "disabled(on=None, until=None, reason=None): do not run on devices whose features match `on`; "
            "`until` names the issue, driver version or date that the test waits for",
        )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        try:
            reason = self.reason(item)
        except ValueError as error:
            path, line, _ = item.location
            problem = f"{path}:{(line or 0) + 1}: bad `disabled` marker: {error}"
            raise pytest.fail.Exception(problem, pytrace=False) from None
        if reason:
            raise pytest.skip.Exception(SKIP_PREFIX + reason, _use_item_location=True)
