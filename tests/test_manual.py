"""The manual: its examples give the output that it shows, and its links lead somewhere.

In a `console` block, a line that starts with `$ ` is a command, and the lines below are its
output. There, `...` stands for any lines if it is alone, and otherwise for any part of a line.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
import textwrap
import tomllib
from pathlib import Path

import pytest
from support import (
    GOLDEN,
    HITS,
    INDEX,
    ROOT,
    RULES,
    change,
    commit_all,
    fixture,
    lucene_tree,
    patcher,
    results,
    snapshot,
)

MANUAL = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"(?ms)^ *```(\w*)\n(.*?)^ *```$")


def anchor(heading):
    """The anchor that GitHub gives a heading."""
    return re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-")


def sections_of(page):
    """The text below each heading, by the heading's anchor."""
    text = page.read_text()
    prose = FENCE.sub(lambda block: " " * len(block[0]), text)
    headings = list(re.finditer(r"(?m)^#+ (.*)", prose))
    ends = [heading.start() for heading in headings[1:]] + [len(text)]
    return {anchor(h[1]): text[h.end() : end] for h, end in zip(headings, ends, strict=True)}


SECTIONS = {
    f"{page.stem}#{name}": text for page in MANUAL for name, text in sections_of(page).items()
}


def blocks(section, *languages):
    found = FENCE.findall(SECTIONS[section])
    return [textwrap.dedent(code) for language, code in found if language in languages]


def table(section):
    """The cells of each row of a section's table, without its head."""
    rows = re.findall(r"(?m)^\|(.*)\|$", SECTIONS[section])[2:]
    return [[cell.strip() for cell in row.split("|")] for row in rows]


def quoted(cell):
    return re.findall("`(.*?)`", cell)


def shell(script, cwd):
    """Run a script, with its stdout and stderr in the order that a terminal shows."""
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "timeout": 120}
    return subprocess.run(["bash", "-eo", "pipefail", "-c", script], cwd=cwd, **options)


def shows(shown, output):
    def pattern(line):
        if line == "...":
            return r"(?:.*\n)*?"
        return ".*".join(map(re.escape, line.split("..."))) + r"\n"

    return bool(re.fullmatch("".join(map(pattern, shown.splitlines())), output))


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
    monkeypatch.setenv("COLUMNS", "100")
    for role in "AUTHOR", "COMMITTER":
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.org")
    return tmp_path


# What a reader has before each example. Each function fills the folder that the example runs in.


def prepare(top, script):
    done = shell(script, top)
    assert done.returncode == 0, done.stdout


def clone_of_patcher(top):
    shutil.copytree(GOLDEN, top / "golden")
    commit_all(top)


def stock(top):
    lucene_tree(top)
    (top / "lucene/CHANGES.txt").write_text("=== Lucene 11.0.0 ===\n\n=== Lucene 10.6.0 ===\n")
    prepare(commit_all(top), "git branch -M main")


def with_an_optional_bug(top):
    fixture("min-term", "8.0", (lucene_tree(top) / INDEX).parent)
    commit_all(top)


def superproject(top):
    with_an_optional_bug(top.with_name("library"))
    top.mkdir()
    add = "git -c protocol.file.allow=always submodule add ../library vendor/lucene"
    prepare(top, f"git init; {add}; git commit -m Start")


def own_assertion(top):
    stock(top)
    change(top / HITS, "assertEquals(fullDoc, doc);", "compare(fullDoc, doc);")


def fixed(top):
    stock(top)
    prepare(top, "patcher apply; git commit -am Fix")


def fixed_branch(top):
    stock(top)
    (top / "patcher.toml").write_text('ignore = ["rarer-term"]\n')
    prepare(top, "git switch -c ours; patcher apply --fix lockstep=C")
    commit_all(top)


def own_commit(top):
    """`our-10x` has a fix of the fork's own, `main` lacks it, and `our-9x` has other code."""
    fixed(top)
    spool = top / "lucene/Spool.java"
    code = "class Spool {{\n  void copy(Input in) {{\n    {}\n  }}\n}}\n"
    for branch, start, body in [
        ("our-9x", "main", "in.drain();"),
        ("main", "main~", "write(in);"),
        ("our-10x", "main", "write(in);"),
    ]:
        prepare(top, f"git checkout -B {branch} {start}")
        spool.write_text(code.format(body))
        prepare(top, f"git add -A; git commit --allow-empty -m {branch}")
    prepare(top, "patcher apply; git commit -am Fix")
    spool.write_text(code.format("try (in) {\n      write(in);\n    }"))
    prepare(top, "git commit -am 'Close the input on an error'; git tag abc123")


def own_rule(top):
    own_commit(top)
    run_examples("forks#your-own-fixes", top)


def shop(top):
    (java,), (rule,) = (blocks("writing-a-rule#as-a-patch", kind) for kind in ("java", "python"))
    for path, text in (top / "src/Shop.java", java), (top.parent / "my-rules/overflow.py", rule):
        path.parent.mkdir(parents=True)
        path.write_text(text)
    prepare(commit_all(top), "git branch branch_9x")


EXAMPLES = {
    "README#an-example": clone_of_patcher,
    "getting-started#fix-a-checkout": stock,
    "settings#saving-choices": with_an_optional_bug,
    "settings#submodules": superproject,
    "commands#json": stock,
    "commands#settling-an-unknown": own_assertion,
    "commands#status": fixed_branch,
    "forks#set-up": stock,
    "forks#your-own-fixes": own_commit,
    "forks#see-the-table": own_rule,
    "hooks-and-ci#a-plain-git-hook": fixed,
    "upstream#make-the-commit": stock,
    "writing-a-rule#as-a-patch": shop,
    "writing-a-rule#testing-it": shop,
}
NEED_A_JVM_OR_A_SERVER = ("repair#", "overlay#", "proof#")


def run_examples(section, top):
    for script in blocks(section, "sh"):
        prepare(top, script)
    examples = re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(section, "console")))
    assert examples
    for command, shown in examples:
        done = shell(command, top)
        assert shows(shown, done.stdout), f"$ {command}\n{done.stdout}"
        has_findings = bool(re.search(r'(?m)^\d+ findings?\b|"state": "affected"', done.stdout))
        assert done.returncode == int(has_findings), f"$ {command}\n{done.stdout}"


@pytest.mark.parametrize("section", EXAMPLES)
def test_an_example_prints_what_the_manual_shows(home, section):
    EXAMPLES[section](home / "lucene")
    run_examples(section, home / "lucene")


def test_every_cheap_example_is_run():
    with_output = {section for section in SECTIONS if blocks(section, "console")}
    assert {s for s in with_output if not s.startswith(NEED_A_JVM_OR_A_SERVER)} == set(EXAMPLES)


def test_only_dots_stand_for_other_output():
    assert shows("a\n...\nd ... f\n", "a\nb\nc\nd e f\n")
    assert not shows("a\n", "a\nb\n")
    assert not shows("b\n", "a\nb\n")
    assert not shows("a ...\n", "a b\nc\n")


def test_the_first_screen_of_the_readme(home):
    first, without_lucene, _ = blocks("README#patcher", "sh")
    stock(home / "lucene")
    commands = [line for line in first.splitlines() if line.startswith("patcher ")]
    assert [shell(command, home / "lucene").returncode for command in commands] == [1, 0, 0]
    assert patcher("check", cwd=home / "lucene").status == 0
    trial = shell(without_lucene.rpartition(".venv/bin/")[2], ROOT)
    assert (trial.returncode, trial.stdout.count("diff --git")) == (0, 3)


def test_a_diff_can_be_applied_with_git(home):
    stock(top := home / "lucene")
    prepare(top, *blocks("files#applying-a-diff-yourself", "sh"))
    assert patcher("check", cwd=top).status == 0


def commands_in(page):
    """The arguments of each `patcher` command on a page, in its code blocks and in its prose."""
    text = page.read_text()
    code = "\n".join(code for kind, code in FENCE.findall(text) if kind in ("sh", "console"))
    lines = re.findall(r"(?m)^ *(?:\$ )?patcher ([a-z]+\b.*)", code)
    lines += re.findall(r"`patcher ([a-z]+\b[^`]*)`", FENCE.sub("", text))
    return [shlex.split(re.split(r" (?:\\?\||>|#)", line)[0]) for line in lines]


def test_every_command_and_flag_exists():
    commands = [words for page in MANUAL for words in commands_in(page)]
    assert len(commands) > 50
    helps = {name: patcher(name, "--help") for name in {words[0] for words in commands}}
    for name, *words in commands:
        assert helps[name].status == 0, name
        flags = {word.partition("=")[0] for word in words if word.startswith("-")}
        assert flags <= set(re.findall(r"-[\w-]+", helps[name].out)), (name, words)


def rules_described_as(words):
    """The rules that a phrase such as "the default rules, except `lockstep`" stands for."""
    form = r"(the default rules|every rule|only)(?:(, and|, except|) `(.*)`)?"
    start, joint, name = re.fullmatch(form, words).groups()
    defaults = {name for name, rule in RULES.items() if rule.is_default}
    rules = {"the default rules": defaults, "every rule": set(RULES), "only": set()}[start]
    return rules - {name} if joint == ", except" else rules | ({name} - {None})


@pytest.mark.parametrize(("flags", "settings", "outcome"), table("settings#which-rules-run"))
def test_which_rules_run(tree, flags, settings, outcome):
    (tree / "patcher.toml").write_text("\n".join(quoted(settings)))
    flags = flags.strip("`").split()
    if outcome.startswith("none: exit 2"):
        run = patcher("check", *flags, cwd=tree)
        assert run.status == 2
        assert f"{quoted(outcome)[0]} is required, but not loaded" in run.err
    else:
        assert {each["rule"] for each in results(*flags, cwd=tree)} == rules_described_as(outcome)


def test_the_example_of_settings_does_what_its_comments_say(tmp_path):
    with_an_optional_bug(top := tmp_path / "lucene")
    (top / "patcher.toml").write_text(*blocks("settings#patchertoml", "toml"))
    before = snapshot(top)
    applied = re.findall(r"([\w-]+): applied option (\w)", patcher("apply", cwd=top).out)
    assert sorted(applied) == [("lockstep", "C"), ("min-term", "A")]
    assert {path for path, data in snapshot(top).items() if data != before[path]} == {HITS, INDEX}


def test_the_example_of_a_proof_is_part_of_a_real_one():
    shown = tomllib.loads(*blocks("writing-a-proof#writing-a-proof", "toml"))
    real = tomllib.loads((ROOT / "rules/min_term/proof/scenarios.toml").read_text())
    assert shown.pop("scenario") == real["scenario"][:1]
    assert shown.items() <= real.items()


def test_the_headline_figures_are_sums_of_the_evidence():
    trials = [
        sum(int(cell.replace(",", "")) for cell in row[1:5])
        for row in table("evidence#what--exorcise-drops")
    ]
    for section in "README#what-it-finds", "evidence#what--exorcise-drops":
        assert f"{trials[0]:,} " in SECTIONS[section]
        assert f"{sum(trials[1:4]):,} trials" in SECTIONS[section]


def links_in(page):
    """The file and the anchor of each link that stays inside the project."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", FENCE.sub("", page.read_text()))
    return [((page.parent / path).resolve() if path else page, name) for path, name in links]


@pytest.mark.parametrize("page", [*MANUAL, ROOT / "CHANGELOG.md"], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    broken = [
        f"{path.name}#{name}"
        for path, name in links_in(page)
        if not path.exists() or (name and name not in sections_of(path))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    readme, *pages = MANUAL
    assert {page.resolve() for page in pages} <= {path for path, _ in links_in(readme)}
