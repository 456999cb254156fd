"""A stateful stand-in for GitHub on loopback, for the demo and the tests."""

from kernelgate_cli.localhub.hub import LocalGitHub
from kernelgate_cli.localhub.person import Person, Refused
from kernelgate_cli.localhub.quota import Limits
from kernelgate_cli.localhub.state import Account, App, Installation, MergeGroup, Repo, WorkflowRun

__all__ = [
    "Account",
    "App",
    "Installation",
    "Limits",
    "LocalGitHub",
    "MergeGroup",
    "Person",
    "Refused",
    "Repo",
    "WorkflowRun",
]
