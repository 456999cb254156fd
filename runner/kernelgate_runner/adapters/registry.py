"""Which adapter runs which suite type."""

import pkgutil

from kernelgate.config.suite_types import SuiteType
from kernelgate_runner.adapters.base import Adapter, Workspace

_ADAPTERS = {
    SuiteType.PYTEST: "pytest_suite:PytestAdapter",
    SuiteType.LIT: "lit_suite:LitAdapter",
    SuiteType.CTEST: "ctest_suite:CTestAdapter",
    SuiteType.COMMAND: "command_suite:CommandAdapter",
}


def adapter_for(workspace: Workspace) -> Adapter:
    adapter: type[Adapter] = pkgutil.resolve_name(f"{__package__}.{_ADAPTERS[workspace.suite.type]}")
    return adapter(workspace)
