"""The Procfile, where only what a Heroku buildpack installs is there."""

import os
import signal
import subprocess
import sys

from tests.support.hub import hub, project  # noqa: F401
from tests.support.repos import ROOT


async def test_the_procfile_starts_with_nothing_installed_but_the_requirements(project, tmp_path):  # noqa: F811
    venv, uv = tmp_path / "venv", [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, venv], check=True)
    install = ["pip", "install", "--python", venv / "bin/python", "--requirement", ROOT / "requirements.txt"]
    subprocess.run([*uv, *install], check=True)
    assert not (venv / "bin/mypy").exists()
    env = project.bot_environment() | {
        "PATH": f"{venv}/bin:{os.defpath}",
        "PYTHONDONTWRITEBYTECODE": "1",
        "DATABASE_URL": f"sqlite:///{tmp_path}/bot.db",
        "KERNELGATE_CACHE_DIR": str(tmp_path / "cache"),
        "KERNELGATE_HOST": "127.0.0.1",
        "PORT": "0",
    }
    command = (ROOT / "Procfile").read_text().removeprefix("web:")

    with subprocess.Popen(
        command, shell=True, cwd=ROOT, env=env, stderr=subprocess.PIPE, text=True, start_new_session=True
    ) as bot:
        first_line = bot.stderr.readline()
        os.killpg(bot.pid, signal.SIGKILL)

    assert "listening on port" in first_line
