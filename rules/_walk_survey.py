"""For `lockstep`: all the walks of a file, and which fix each of them has."""

from patcher.java import JavaFile, Node, per_file

from ._walks import Walk, find_walks

ENTRY_POINTS = ("checkTopScores", "doCheckMaxScores")
APPROXIMATION = [
    pattern
    for approximation in ("$TWO_PHASE.approximation()", "$TWO_PHASE.approximation")
    for pattern in (
        f"$TWO_PHASE == null ? $SCORER.iterator() : {approximation}",
        f"($TWO_PHASE == null) ? $SCORER.iterator() : {approximation}",
        f"$TWO_PHASE != null ? {approximation} : $SCORER.iterator()",
    )
]
IS_MATCH = "$TWO_PHASE == null || $TWO_PHASE.matches()"


@per_file
def survey(file: JavaFile) -> tuple[list[Walk], list[Node]]:
    """The walks, and any approximations that lead to none that can be followed."""
    if not file.mentions(*ENTRY_POINTS, "TOP_SCORES", "setMinCompetitiveScore"):
        return [], []
    wanted = "approximation|nextDoc"
    # If the entry points lead to nothing, a fork may have moved the checker out of their reach.
    methods = file.methods(containing=wanted, reached_from=ENTRY_POINTS)
    methods = methods or file.methods(containing=wanted)
    walks = [walk for method in methods for walk in find_walks(method)]
    walks = [walk for walk in walks if _walks_scorers(walk, methods)]
    walks.sort(key=lambda walk: walk.loop.start)

    def is_walked(use: Node) -> bool:
        """Whether a walk is in its block or in a method that the block calls, or it is returned."""
        scope = use.statement.parent
        from_helper = use.statement.kind == "return_statement" or not use.assigned_to
        return any(from_helper or w.loop in scope or scope.mentions(w.method.name) for w in walks)

    uses = [use for method in methods for use in _approximations(method)]
    return walks, [use for use in uses if not is_walked(use)]


def _approximations(method: Node) -> list[Node]:
    """Where a method asks for one. A variable of that name does not."""
    uses = method.uses("approximation")
    return [use for use in uses if (of := use.parent.field("object")) and of != use]


def _walks_scorers(walk: Walk, methods: list[Node]) -> bool:
    """False for a helper that is given two iterators by code that has no scorers."""
    if walk.leader.values:
        return True
    sources = ["doCheckMaxScores", *(method.name for method in methods if _approximations(method))]
    return walk.method in walk.method.file.methods(containing="nextDoc", reached_from=sources)


def is_fixed(walk: Walk) -> bool:
    return has_matches_only(walk.leader) or walk.tolerates_extra_candidates()


def option_of(walk: Walk) -> str | None:
    if has_matches_only(walk.leader):
        return "A" if has_matches_only(walk.follower) else None
    if not (extra := walk.extra_candidate_branch()):
        return None
    matched = match_branch(walk)
    return (
        "C" if extra.calls("advanceShallow") and matched and matched.field("alternative") else "B"
    )


def has_matches_only(iterator: Node) -> bool:
    def is_exact(value: Node) -> bool:
        if choice := value.match(*APPROXIMATION):
            return {two_phase.kind for two_phase in choice["$TWO_PHASE"].values} == {"null_literal"}
        return bool(value.match("$SCORER.iterator()", "$CLASS.asDocIdSetIterator($TWO_PHASE)"))

    if values := iterator.values:
        return all(map(is_exact, values))
    return not iterator.file.mentions("approximation")  # a parameter: it could be anything


def match_branch(walk: Walk) -> Node | None:
    """`if (twoPhase2 == null || twoPhase2.matches())`, where both scorers are on one doc."""
    for statement in walk.loop["body"].statements:
        test = statement.kind == "if_statement" and statement["condition"].bare.match(IS_MATCH)
        if test and any(value.mentions(test["$TWO_PHASE"].text) for value in walk.leader.values):
            return statement
    return None
