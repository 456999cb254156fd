"""The action's entry point. `action.yml` gives it its inputs as environment variables."""

import os
import sys
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate_bot.publish.annotations import Annotation
from kernelgate_bot.publish.markdown import prose
from kernelgate_cli.action import workflow_commands
from kernelgate_cli.action.job import Job, required
from kernelgate_cli.action.uses import Findings, respond
from kernelgate_cli.summary_file import write_summary

# A suite's own tools would write to these files, which act like workflow commands.
_COMMAND_FILES = ("GITHUB_ENV", "GITHUB_OUTPUT", "GITHUB_PATH", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


def main() -> int:
    summary = Path(required("GITHUB_STEP_SUMMARY"))
    for name in _COMMAND_FILES:
        os.environ.pop(name, None)
    with workflow_commands.stopped():
        try:
            findings = respond(Job.from_environment())
        except KernelgateError as error:
            markdown = f"### ❌ kernelgate could not do its work\n\n{prose(str(error))}"
            annotation = Annotation("failure", "kernelgate", str(error))
            findings = Findings(2, f"error: {error}", markdown, [annotation])
        print(findings.text.encode(errors="replace").decode())
    write_summary(summary, findings.markdown)
    workflow_commands.annotate(findings.annotations)
    return findings.exit_code


if __name__ == "__main__":
    sys.exit(main())
