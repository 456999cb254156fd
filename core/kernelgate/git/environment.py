"""Environment variables that configure git. Unlike options and files, they keep tokens out of sight."""

import base64
import os
from collections.abc import Mapping

NO_USER_CONFIG = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
"""Makes git ignore the user's and the system's config, whose filters a commit's .gitattributes could run."""


def config_variables(config: Mapping[str, str]) -> dict[str, str]:
    """Return the variables that set each key of `config` for one git command."""
    variables = {"GIT_CONFIG_COUNT": str(len(config))}
    for index, (key, value) in enumerate(config.items()):
        variables |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return variables


def basic_credentials(token: str) -> str:
    """Encode a GitHub token for HTTP basic authentication."""
    return base64.b64encode(f"x-access-token:{token}".encode()).decode()


def token_config(url: str, token: str) -> dict[str, str]:
    """Return the config that sends `token` to `url` alone, and never to a credential helper."""
    return {
        f"http.{url}.extraHeader": f"Authorization: Basic {basic_credentials(token)}",
        "credential.helper": "",
    }
