"""Load a config file into its model, or raise an error with the line and the likely fix."""

from collections.abc import Mapping
from typing import TypeVar

from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from kernelgate.config import CONFIG_PATH
from kernelgate.config.document import read_document, too_large
from kernelgate.config.models import Config, DeviceRule, Origin
from kernelgate.config.shaping import Shaper, dotted, suggestion
from kernelgate.config.values import KeyProblem, Location
from kernelgate.errors import ConfigError
from kernelgate.git.trees import Tree

M = TypeVar("M", bound=BaseModel)

_EXPECTED = {
    "string": "one piece of text; put quotes around a value that holds `: `, `[` or `{`",
    "path": "one path",
    "bool": "`true` or `false`",
    "int": "a whole number, without a unit",
    "float": "a number, without a unit",
    "finite": "a finite number",
    "dict": "a mapping, written as indented `key: value` lines with no `-`",
    "model": "a mapping, written as indented `key: value` lines with no `-`",
}


def load_yaml(model: type[M], content: bytes, path: str) -> M:
    return _load(model, content, path)[0]


def parse_config(content: bytes, path: str = CONFIG_PATH) -> Config:
    config, origin = _load(Config, content, path)
    config._origin = origin
    return config


def config_at(tree: Tree) -> Config | None:
    """Return a commit's config, or None if it has none."""
    if CONFIG_PATH not in tree.files:
        if (misnamed := CONFIG_PATH.replace(".yml", ".yaml")) in tree.files:
            raise ConfigError(misnamed, 1, f"this file is not read; rename it to {CONFIG_PATH}")
        return None
    if tree.files[CONFIG_PATH].is_link:
        raise ConfigError(CONFIG_PATH, 1, "this is a symbolic link; put the file itself here")
    ((_, content),) = tree.read([CONFIG_PATH])
    if content is None:
        raise too_large(CONFIG_PATH)
    return parse_config(content)


def check_devices(config: Config, rules: Mapping[str, DeviceRule]) -> None:
    """Check that `rules` defines every suite's devices. A pull request gets the base branch's rules."""
    for name, suite in config.suites.items():
        for index, device in enumerate(suite.devices):
            if device in rules:
                continue
            if device in config.devices:
                fix = "`devices` is read from the base branch, so merge its definition first"
            else:
                fix = f"define it under `devices`, or {suggestion(device, rules)}"
            problem = f"suite `{name}` names the unknown device `{device}`; {fix}"
            raise config._origin.error(("suites", name, "devices", index), problem)


def _load(model: type[M], content: bytes, path: str) -> tuple[M, Origin]:
    shaper = Shaper(path)
    data = shaper.shape(read_document(content, path), model)
    origin = Origin(path, shaper.lines)
    try:
        return model.model_validate(data), origin
    except ValidationError as error:
        raise origin.error(*_explain(error.errors()[0])) from None


def _explain(details: ErrorDetails) -> tuple[Location, str]:
    at, kind = details["loc"], details["type"]
    cause = details.get("ctx", {}).get("error")
    if isinstance(cause, KeyProblem):
        at += cause.at
    if kind == "missing":
        return at, f"{_subject(at[:-1])} needs the key `{at[-1]}`; add it"
    if cause is not None:
        return at, f"{_subject(at)}: {cause}"
    if kind == "too_short":
        return at, f"{_subject(at)} is empty; give at least one entry"
    if kind not in ("string_too_long", "string_pattern_mismatch") and (
        expected := _EXPECTED.get(kind.split("_")[0])
    ):
        return at, f"{_subject(at)} must be {expected}"
    return at, f"{_subject(at)} {details['msg'].split(' ', 1)[-1]}"


def _subject(at: Location) -> str:
    return f"`{dotted(at)}`" if at else "the file"
