"""The App's credentials on disk.

honcho, systemd, Docker and the shell agree only on values that need no quoting. A PEM key is not one, so it
has a file of its own.
"""

import os
import shlex
from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path

from kernelgate.errors import KernelgateError
from kernelgate_bot.settings import variable_for


def is_plain(value: str) -> bool:
    return shlex.quote(value) == value


class EnvFile:
    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.key_path = Path(f"{self.path}.pem")

    def rehearse(self) -> None:
        """Check that both files can be written, beforehand, since GitHub gives the credentials only once."""
        if not is_plain(str(self.path)):
            raise KernelgateError(
                f"{self.path} has spaces or symbols, which programs that read env files treat differently; "
                "give --env-file a path without them"
            )
        self.save({}, "")
        self.path.unlink()
        self.key_path.unlink()

    def save(self, settings: Mapping[str, str], pem: str) -> None:
        """Write the env file and the key: both or neither."""
        values = {**settings, "private_key": str(self.key_path)}
        text = "".join(f"{variable_for(name)}={shlex.quote(value)}\n" for name, value in values.items())
        with ExitStack() as undo:
            for path, content in ((self.path, text), (self.key_path, pem)):
                try:
                    with open(path, "x", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
                        undo.callback(path.unlink)
                        file.write(content)
                        file.flush()
                        os.fsync(file.fileno())
                except FileExistsError:
                    raise KernelgateError(
                        f"{path} exists already and is never overwritten; move it, or give another --env-file"
                    ) from None
                except OSError as error:
                    raise KernelgateError(f"cannot write {path}: {error.strerror}") from None
            undo.pop_all()
