import json
import re

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from kernelgate import limits
from kernelgate.config import CONFIG_PATH
from kernelgate.config.loading import check_devices, config_at, parse_config
from kernelgate.config.models import PREDEFINED_DEVICES, Config
from kernelgate.errors import ConfigError
from tests.support.repos import ROOT

SUITE = "suites:\n  k:\n    type: pytest\n    root: kernels\n"


def parse(text):
    return parse_config(text.encode())


@pytest.mark.parametrize(
    ("text", "line", "says"),
    [
        ("", 1, "needs the key `suites`"),
        (SUITE + "    timout: 3\n", 5, "unknown key `timout` in `suites.k`; did you mean `timeout`?"),
        (SUITE + "    root: other\n", 5, "`root` is repeated (first on line 4)"),
        (SUITE + "    build-dir: a\n    build_dir: b\n", 6, "`build_dir` is repeated"),
        (SUITE + "    timeout: 2m\n", 5, "must be a number"),
        (SUITE + "    timeout: 0\n", 5, "greater than 0"),
        (SUITE + "    timeout: inf\n", 5, "finite"),
        (SUITE + "\ttimeout: 1\n", 5, "spaces, not tabs"),
        (SUITE + "    sources: src/**, lib/**\n", 5, 'takes a list; write ["a", "b"]'),
        (SUITE + "  timeout: 3\n", 5, "`suites.timeout` must be a mapping with keys such as `type` and"),
        (SUITE + "devices:\n  a: gpu && nvidia\n", 6, "keys such as `match`"),
        (f"```yaml\n{SUITE}```\n", 1, "remove the Markdown fence"),
        (SUITE.replace("type: ", "type:\xa0"), 3, "no-break space"),
        (SUITE.replace("    root", "\xa0\xa0  root"), 4, "no-break space"),
        (SUITE + "    sources:\n      -\xa0src\n", 6, "no-break space"),
        (SUITE.replace("type: ", "type:"), 3, "with the space"),
        (SUITE + "    sources: [a\n    timeout: 1\n", 5, "unclosed"),
        (SUITE + "    sources:\n    - *.cl\n", 6, "put quotes around"),
        (SUITE + "    sources:\n    - !docs\n", 6, "put quotes around"),
        (SUITE + "    sources:\n    - a\n    - ../b\n", 7, "from the repository root"),
        (SUITE + "    sources: src/*.{c,h}\n", 5, "list each pattern"),
        (SUITE + "    sources: src\\conv\\**\n", 5, "separate folders with `/`"),
        (SUITE + "    devices: cpu gpu\n", 5, "[a, b] for a list"),
        (SUITE + "    devices: []\n", 5, "at least one"),
        (SUITE + "    run: make\n", 5, "is for command suites"),
        (SUITE + "    variants:\n      a b: {}\n", 6, "is not a name"),
        (SUITE + "    variants:\n      a: {env: [A=1]}\n", 6, "must be a mapping"),
        (SUITE + "---\nsuites: {}\n", 6, "second YAML document"),
        ("suites:\n  k:\n    type: pytest\n", 2, "`suites.k` needs the key `root`"),
        ("suites:\n  - k\n", 1, "must be a mapping"),
        (SUITE.replace("pytest", "pytst"), 3, "did you mean `pytest`?"),
        (SUITE.replace("pytest", "ctest"), 2, "needs `build_dir`"),
        (SUITE.replace("pytest", "command") + "    run: x\n", 2, "needs `report`"),
        (SUITE.replace("kernels", "/kernels"), 4, "is absolute"),
        (SUITE.replace("kernels", "a/../.."), 4, "leaves the repository"),
        (SUITE.replace("kernels", ""), 4, "has no value"),
        (SUITE + "devices:\n  a:\n    match: gpu and nvidia\n", 7, "`&&`"),
        (SUITE + "devices:\n  a:\n    match: '{{(}}'\n", 7, "not a feature expression"),
        (SUITE + f"devices:\n  a:\n    match: '{'(' * 999}'\n", 7, "not a feature expression"),
        (SUITE + f"labels:\n  rules:\n    {'x' * 51}: {{}}\n", 7, "GitHub allows 50"),
        (SUITE + "labels:\n  names:\n    testing: Urgency_Low\n", 7, "already the name"),
        (SUITE + "labels:\n  rules:\n    a: {}\n    A: {}\n", 8, "already the name"),
        (SUITE + "labels:\n  rules:\n    a:\n      color: #ff0000\n", 8, "in quotes"),
        (SUITE + "disabled:\n  tracker: llvm\n", 6, "owner/name"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_mistake_names_its_line_and_the_fix(text, line, says):
    for saved in (text, "\N{BYTE ORDER MARK}" + text.replace("\n", "\r\n")):
        with pytest.raises(ConfigError, match=re.escape(says)) as raised:
            parse(saved)
        assert str(raised.value).startswith(f"{CONFIG_PATH}:{line}: ")


def test_text_that_is_not_utf8_is_refused_at_its_line():
    with pytest.raises(ConfigError, match=r":5: .*UTF-8"):
        parse_config(SUITE.encode() + b"# caf\xe9 au lait\n")


def test_a_config_as_people_type_it_equals_the_clean_one():
    typed = parse("""
devices:
  a100: {match: "gpu  &&\\n nvidia", required: no, workflow: {runs-on: self-hosted}}
suites:
  k: &k
    Type: PyTest
    root: ./kernels/
    sources: ./src/**
    args: -m "not slow"
    devices: [cpu, cpu]
    variants:
      default:
      debug: {env: {ZE_DEBUG: 4, V: 1.10, FLAG: on, MODE: 010, EMPTY: }}
  top:
    <<: *k
    root: .
labels:
disabled: {require_blocker: off}
""")
    env = {"ZE_DEBUG": "4", "V": "1.10", "FLAG": "on", "MODE": "010", "EMPTY": ""}
    assert typed.suites["k"].model_dump(mode="json", exclude_defaults=True) == {
        "type": "pytest",
        "root": "kernels",
        "sources": ["/src/**"],
        "args": ["-m", "not slow"],
        "devices": ["cpu"],
        "variants": {"default": {}, "debug": {"env": env}},
    }
    assert typed.suites["top"] == typed.suites["k"].model_copy(update={"root": "."})
    assert typed.disabled.require_blocker == "off"
    device = typed.devices["a100"]
    assert (device.match, device.required, device.workflow.runs_on) == (
        "gpu && nvidia",
        False,
        ("self-hosted",),
    )
    assert Config.model_validate_json(typed.model_dump_json()) == typed


@pytest.mark.parametrize(
    "text",
    [
        "#" * (limits.CONFIG_BYTES + 1),
        "[" * 100_000,
        "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(15)),
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(50)),
    ],
    ids=["size", "depth", "aliases", "depth through aliases"],
)
def test_a_config_past_a_limit_is_refused(text):
    with pytest.raises(ConfigError, match="over the limit"):
        parse(text)


KEYS = st.sampled_from(["suites", "k", "type", "root", "env", "variants", "args", "sources", "rules", "<<"])
VALUES = st.recursive(
    st.none() | st.text(max_size=6) | st.integers(),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@given(st.dictionaries(KEYS, VALUES, max_size=2))
def test_any_yaml_gives_a_config_or_an_error_on_one_of_its_lines(keys):
    text = yaml.safe_dump({"suites": {"k": {"type": "lit", "root": "t", **keys}}})
    try:
        outcome = list(parse(text).suites) == ["k"]
    except ConfigError as error:
        outcome = 1 <= error.line <= len(text.splitlines())
    assert outcome


def test_devices_are_checked_against_the_base_branch():
    config = parse(SUITE + "    devices:\n    - cpu\n    - a100\ndevices:\n  a100: {match: gpu}\n")
    check_devices(config, config.device_rules)
    with pytest.raises(ConfigError, match=r":7: .*`a100`.*base branch"):
        check_devices(config, PREDEFINED_DEVICES)


def test_a_config_is_read_from_a_commit_and_a_misnamed_one_is_pointed_out(repo):
    repo.commit({"a": ""})
    assert config_at(repo.tree()) is None
    repo.commit({".github/kernelgate.yaml": SUITE})
    with pytest.raises(ConfigError, match="rename it"):
        config_at(repo.tree())
    repo.commit({CONFIG_PATH: SUITE})
    assert config_at(repo.tree()) == parse(SUITE)


def test_the_schema_and_the_reference_follow_the_models():
    schema = Config.model_json_schema()
    published = json.loads((ROOT / "docs/kernelgate.schema.json").read_text())
    assert published == schema, "run `make schema`"
    reference = (ROOT / "docs/config.md").read_text()
    keys = {key for model in (schema, *schema["$defs"].values()) for key in model.get("properties", ())}
    assert [key for key in sorted(keys) if f"| `{key}` |" not in reference] == []
    examples = re.findall(r"```yaml\n(.*?)```", reference, re.DOTALL)
    assert len(examples) >= 3
    for config in map(parse, examples):
        check_devices(config, config.device_rules)
