import importlib.util
import re
import shlex
import tempfile
from argparse import Namespace
from pathlib import Path

from patcher.authoring.derive import derive
from patcher.authoring.patch import apply_diff
from patcher.console import plain, say
from patcher.engine.registry import load_rules
from patcher.errors import FileError, PatcherError, relative
from patcher.files.writer import write_files
from patcher.goldens import fixtures


def run(args: Namespace) -> int:
    if not importlib.util.find_spec("libcst"):
        raise PatcherError(
            "`patcher new` needs libcst, the extra `author`: in patcher's checkout, run "
            "pip install '.[author]'; or add it with pip install libcst"
        )
    from patcher.authoring.module import rule_module

    name = args.name
    if len(args.rules) != 1:
        raise PatcherError("give one --rules DIR, the folder to write the rule to")
    folder = Path(args.rules[0])
    if not re.fullmatch("[a-z][a-z0-9]*(?:[-_][a-z0-9]+)*", name) or len(name) > 40:
        raise PatcherError(f"{name!r}: a name is up to 40 lower-case letters, digits and dashes")
    if taken := load_rules(args.rules if folder.exists() else []).get(name):
        raise FileError(
            taken.module_path, f"rule {name} exists already, and nothing is overwritten"
        )

    diff = apply_diff(Path(args.from_diff))
    target, shape = diff.original.path.name, Path("golden", name, "original")
    files = {
        Path(f"{name.replace('-', '_')}.py"): rule_module(name, target, *derive(diff)).encode(),
        shape / f"{target}.txt": diff.original.encode(),
    }
    # The golden comes from the module as written, so a rule that does not work is never left.
    with tempfile.TemporaryDirectory(prefix="patcher-") as scratch:
        write_files({Path(scratch, path): data for path, data in files.items()}, overwrite=False)
        golden, content = fixtures.produce(load_rules([scratch])[name], Path(scratch, shape), "A")
    if golden.suffix != ".diff":
        raise diff.refusal(
            1, f"gives a rule that fails on its own file: {content.decode().strip()}"
        )
    files[shape / golden.name] = content

    write_files({folder / path: data for path, data in files.items()}, overwrite=False)
    for path in files:
        say(f"Wrote {plain(relative(folder / path))}")
    say(f"Try it: {plain(shlex.join(['patcher', 'diff', f'--rules={folder}', '--select', name]))}")
    return 0
