"""Processes that a test can find again, from outside any sandbox."""

import uuid

import psutil


class Sleeper:
    def __init__(self):
        self._seconds = f"120.{uuid.uuid4().int % 10**12}"
        self.command = f"sleep {self._seconds}"

    def count(self):
        return sum(p.info["cmdline"] == ["sleep", self._seconds] for p in psutil.process_iter(["cmdline"]))
