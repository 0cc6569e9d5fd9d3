from argparse import Namespace

from patcher.commands.shared import announce_options, choices_from, plan_changes, report_left_alone
from patcher.console import count, plain, say
from patcher.errors import relative
from patcher.sources import Sources
from patcher.writer import Replacement, remove_leftovers, replace_files


def run(args: Namespace) -> int:
    choices, sources = choices_from(args), Sources()
    results, changes = plan_changes(args.paths, choices, sources)
    replace_files(
        [Replacement(c.before.path, c.before.encode(), c.after.encode()) for c in changes]
    )
    remove_leftovers(sources.paths_read)

    announce_options(results)
    for result in results:
        if result.option and result.repair:
            for file in result.repair.files:
                where = plain(relative(file.path))
                option = f"option {result.option.letter} ({result.option.title})"
                say(f"{where}: {result.rule.name}: applied {option}")
    unmet = report_left_alone(results, choices)
    still_open = sum(not result.is_resolved for result in results)
    summary = f"Changed {count(len(changes), 'file')}." if changes else "Nothing changed."
    say(f"{summary} {count(still_open, 'finding')} left." if still_open else summary)
    return int(unmet or still_open > 0)
