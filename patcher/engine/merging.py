"""Make several independent repairs at once."""

from collections.abc import Sequence

from patcher.edit import splice
from patcher.engine.draft import final_edits
from patcher.engine.examiner import paths_behind_repair
from patcher.engine.repair import Repair, is_mended
from patcher.engine.result import Result
from patcher.engine.soundness import require_sound
from patcher.errors import Decline
from patcher.files.sources import Sources
from patcher.java import JavaFile
from patcher.tree import Tree


def merged(results: Sequence[Result], sources: Sources) -> list[JavaFile] | None:
    """The files with all of these repairs made, or None if they fail the re-check together."""
    editors: dict[JavaFile, list[Result]] = {}
    alone: dict[JavaFile, JavaFile] = {}
    for result in results:
        repair = repair_of(result)
        for before, after in zip(repair.edits, repair.files, strict=True):
            editors.setdefault(before, []).append(result)
            alone[before] = after
    try:
        files = [
            _merged_file(file, several, sources) if len(several) > 1 else alone[file]
            for file, several in editors.items()
        ]
    except Decline:
        return None
    if all(_is_still_mended(result, files, sources) for result in results):
        return files
    return None


def repair_of(result: Result) -> Repair:
    assert result.repair
    return result.repair


def _merged_file(before: JavaFile, results: Sequence[Result], sources: Sources) -> JavaFile:
    repairs = [repair_of(result) for result in results]
    edits = final_edits(before, [repair.draft for repair in repairs])
    after = splice(before, edits)
    others = [file for repair in repairs for file in repair.files if file.path != before.path]
    tree = Tree(sources[results[0].target.path], sources)
    require_sound(before, after, edits, tree, others=[after, *others])
    return after


def _is_still_mended(result: Result, files: Sequence[JavaFile], sources: Sources) -> bool:
    assert result.option
    repair = repair_of(result)
    changed_by_others = {file.path for file in files if file not in repair.files}
    if changed_by_others.isdisjoint(paths_behind_repair(result, sources)):
        return True  # its own re-check has seen these very files
    after = result.job.detect(sources.with_changes(files))
    return is_mended(result.finding, after, result.option, repair.draft)
