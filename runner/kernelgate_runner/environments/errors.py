"""The error that ends a job with a problem in its report."""

from kernelgate.model.results import Problem


class SuiteError(Exception):
    """The suite could not be set up, built or listed, or its report cannot be believed."""

    def __init__(self, summary: str, log: str = "", *, in_code: bool = True) -> None:
        super().__init__(summary)
        self.problem = Problem(summary=summary, log=log, in_code=in_code)

    @property
    def problem_at_base(self) -> Problem:
        """The problem if it is the base's. A base counts as broken only where its own code is the cause."""
        return self.problem


class DoubtfulError(SuiteError):
    """A step failed for which a server or a slow machine may be as much to blame as the commit."""

    @property
    def problem_at_base(self) -> Problem:
        return self.problem.model_copy(update={"in_code": False})
