"""The manual's links, configs and commands are real."""

import re

import pytest
import typer
import yaml
from markdown_it import MarkdownIt

from kernelgate import limits
from kernelgate.config.loading import load_yaml, parse_config
from kernelgate.config.models import Config
from kernelgate_bot.commands.base import read_options
from kernelgate_bot.commands.parsing import find_commands
from kernelgate_bot.commands.registry import COMMANDS
from kernelgate_bot.commands.retest import KEYS, SCOPES
from kernelgate_cli.main import build_app
from kernelgate_runner.settings import RunnerSettings
from tests.support.repos import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    for block in MarkdownIt().enable("table").parse(page.read_text()):
        yield from (block, *(block.children or ()))


def code_lines(page):
    code = (each.content for each in tokens(page) if each.type in ("fence", "code_inline"))
    return [line.strip() for text in code for line in text.replace("\\\n", " ").splitlines()]


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_somewhere(page):
    targets = [each.attrGet("href") or each.attrGet("src") for each in tokens(page)]
    for path, _, anchor in (each.partition("#") for each in targets if each and "://" not in each):
        linked = page.parent / path if path else page
        assert linked.exists(), path
        assert not anchor or anchor in anchors(linked), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


@each_page
def test_configs_load(page):
    for text in (each.content for each in tokens(page) if each.type == "fence" and each.info == "yaml"):
        keys = yaml.safe_load(text).keys()
        if keys <= Config.model_fields.keys():
            parse_config((text if "suites" in keys else f"{text}suites: {{}}\n").encode())
        elif "jobs" not in keys:  # The action's tests lint a workflow.
            load_yaml(RunnerSettings, text.encode(), page.name)


@each_page
def test_commands_and_their_flags_exist(page):
    root = typer.main.get_command(build_app(""))
    for line in code_lines(page):
        if not (found := re.search(r"(?:^|^exec |bin/)kernelgate ((?:[a-z-]+ ?)[^#|;&>]*)", line)):
            continue
        command, words = root, found[1].split()
        while hasattr(command, "commands") and words and not words[0].startswith("-"):
            command = command.commands[words.pop(0)]
        flags = {"--help", *(flag for parameter in command.params for flag in parameter.opts)}
        assert {word.strip("[]") for word in words if re.match(r"\[?--?[a-zA-Z]", word)} <= flags, line


def test_every_slash_command_is_documented_in_a_form_that_parses():
    shown = [line for line in code_lines(ROOT / "docs/commands.md") if line.startswith("/")]
    found = [command for line in shown for command in find_commands(line, COMMANDS)]

    assert len(found) == len(shown)
    assert {name for name, _ in found} == set(COMMANDS)
    for name, arguments in found:
        if name == "retest":
            read_options(arguments, KEYS, SCOPES)


def test_the_table_of_limits_has_every_limit():
    table = (ROOT / "docs/operating.md").read_text().partition("## Limits")[2]
    stated = re.findall(r"^\|[^|]+\| ([\d,]+)( MiB)?", table, re.MULTILINE)

    assert [int(number.replace(",", "")) * (limits.MIB if unit else 1) for number, unit in stated] == [
        value for name, value in vars(limits).items() if name.isupper() and name != "MIB"
    ]
