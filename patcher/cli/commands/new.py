import importlib.util
import re
import tempfile
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from patcher.authoring.change import covered_files
from patcher.authoring.commit import read_commit
from patcher.authoring.diff import read_diff
from patcher.authoring.fixture import fixture_files
from patcher.cli.commands.shared import rule_folders
from patcher.console import plain, say, warn
from patcher.engine.flags import ALL
from patcher.engine.registry import load_rules
from patcher.errors import FileError, PatcherError, relative, shell_command
from patcher.files.settings import SETTINGS_FILE
from patcher.files.snapshots import Repository
from patcher.files.writer import write_files
from patcher.goldens import fixtures


def run(args: Namespace) -> int:
    if not importlib.util.find_spec("libcst"):
        raise PatcherError(
            "`patcher new` needs libcst, the extra `author`: in patcher's checkout, run "
            "pip install '.[author]'; or add it with pip install libcst"
        )
    from patcher.authoring.module import rule_module

    name, folder = args.name, _folder(args)
    with ExitStack() as stack:
        if args.from_commit is None:
            commit, patch = None, read_diff(Path(args.from_diff))
        else:
            repository = stack.enter_context(Repository(Path.cwd()))
            commit, patch = read_commit(repository, args.from_commit)
        found, left_out = covered_files(patch)

    changes, shape = [each.change for each in found], Path("golden", name, "original")
    files = {Path(f"{name.replace('-', '_')}.py"): rule_module(name, changes, commit).encode()}
    files |= {shape / path: data for path, data in fixture_files(found).items()}
    # The golden comes from the module as written, so a rule that does not load is never left.
    with tempfile.TemporaryDirectory(prefix="patcher-") as scratch:
        write_files({Path(scratch, path): data for path, data in files.items()}, overwrite=False)
        golden, content = fixtures.produce(load_rules([scratch])[name], Path(scratch, shape), "A")
    files[shape / golden.name] = content

    write_files({folder / path: data for path, data in files.items()}, overwrite=False)
    for path in files:
        say(f"Wrote {plain(relative(folder / path))}")
    for left, reason in sorted(left_out.items()):
        say(f"Left out {plain(left)}: {reason}")
    if whole := [change.name for change in changes if change.kind != "edited"]:
        warn(f"note: `apply` will not add or delete {', '.join(whole)}; git can do that")
    elif golden.suffix != ".diff":
        warn(f"note: the rule has no automatic fix for its own code: {content.decode().strip()}")
    flags = [f"--rules={each}" for each in args.rules]
    say(f"Try it: {plain(shell_command(['patcher', 'check', *flags, '--select', name]))}")
    say(f'To make every clone run it, add this to {SETTINGS_FILE}: require = ["{name}"]')
    return 0


def _folder(args: Namespace) -> Path:
    """The folder to write to, in which the rule's name must be free."""
    name = args.name
    if len(folders := rule_folders(args)) != 1:
        raise PatcherError(
            "give one --rules DIR, the folder to write the rule to, or set git config patcher.rules"
        )
    folder = Path(folders[0])
    if not re.fullmatch("[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", name) or len(name) > 40:
        raise PatcherError(f"{name!r}: a name is up to 40 lower-case letters, digits and dashes")
    if name == ALL:
        raise PatcherError(f"{ALL!r} stands for every rule, so it cannot name one")
    if taken := load_rules(folders if folder.exists() else []).get(name):
        raise FileError(
            taken.module_path, f"rule {name} exists already, and nothing is overwritten"
        )
    return folder
