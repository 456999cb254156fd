"""The error that ends a job with a problem in its report."""

from kernelgate.model.results import Problem


class SuiteError(Exception):
    """The suite could not be set up, built or listed, or its report cannot be believed."""

    def __init__(self, summary: str, log: str = "", *, in_code: bool = True) -> None:
        super().__init__(summary)
        self.problem = Problem(summary=summary, log=log, in_code=in_code)
