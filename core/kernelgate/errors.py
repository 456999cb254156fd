"""Errors whose message is written for the user."""


class KernelgateError(Exception):
    """An error that says what is wrong and what to do. The command line prints it and exits 2."""


class GitError(KernelgateError):
    """git refused a command."""


class ConfigError(KernelgateError):
    """A mistake in a config file."""

    def __init__(self, path: str, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")
        self.path = path
        self.line = line
        self.problem = problem
