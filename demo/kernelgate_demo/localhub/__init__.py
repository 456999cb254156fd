"""A stateful stand-in for GitHub on loopback, for the demo and the tests."""

from kernelgate_demo.localhub.hub import LocalGitHub
from kernelgate_demo.localhub.person import Person, Refused
from kernelgate_demo.localhub.quota import Limits
from kernelgate_demo.localhub.state import App, Installation, Repo

__all__ = ["App", "Installation", "Limits", "LocalGitHub", "Person", "Refused", "Repo"]
