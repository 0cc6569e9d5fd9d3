"""What a generated rule stores. The fields, their order and their strings are a stored format."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from patcher.commits.hunk import Hunk, hunk_of
from patcher.java import JavaFile, Member
from patcher.java.names import simple_name


class Source(NamedTuple):
    """Facts about the code around a hunk, in the file that the rule was generated from.

    They let the rule accept code that differs a little, and notice when a difference matters.
    """

    depths: Sequence[int] = (0,)
    """How many blocks of the member are around the first line that changes."""
    locals: Sequence[str] = ()
    """The declarations of the hunk's locals, as `int sum = 0`, and of any that look the same."""
    locals_after: Sequence[str] = ()
    """How those locals were declared after the change, if that differs."""
    uses: Mapping[str, str] = {}
    """What each name in the new lines referred to, if the file showed that. See `Meaning`."""
    repeats: Mapping[str, int] = {}
    """For each changed statement: how many more copies of it the member had, outside the hunks."""
    twins: Sequence[str] = ()
    """The other members that had the same code, and a new or removed member's overloads."""
    users: Mapping[str, int] = {}
    """If a member is added, removed or gets other parameters: the uses of its name after the
    change, counted by the member that has them."""
    follows: str = ""
    """If a member is added or removed: the signature of the member above it."""
    headers: Mapping[str, str] = {}
    """The declarations, after the change, of the member and of those that the new lines name."""


class Rewrite(NamedTuple):
    """One hunk of a change, and the class and member in which to look for it."""

    owner: str
    """The class, as `Outer.Inner`."""
    member: str
    """The member's signature, or only its name if there is no `source`. Empty for the class."""
    before: str
    after: str
    """The hunk's two sides, with enough context to match in only one place.
    One side is empty if a whole member is added or removed."""
    becomes: str = ""
    """The member's new signature, if that changes."""
    source: Source | None = None
    """Without a source, every token must be the same."""

    @property
    def hunk(self) -> Hunk:
        return hunk_of(self.before, self.after)

    @property
    def changes_code(self) -> bool:
        """Whether more than comments change. If not, the rewrite is optional and sets no state."""
        return self.hunk.changes_code

    @property
    def adds_member(self) -> bool:
        return bool(self.source) and not self.before.strip()

    @property
    def removes_member(self) -> bool:
        return bool(self.source) and not self.after.strip()

    @property
    def is_whole(self) -> bool:
        """Whether the hunk adds or removes a whole member."""
        return self.adds_member or self.removes_member

    @property
    def is_method(self) -> bool:
        return "(" in self.member

    @property
    def short_name(self) -> str:
        return name_in(self.member)

    @property
    def name(self) -> str:
        """The member's name in messages: `Shop.sell`."""
        return ".".join(filter(None, [self.owner, self.member.partition("(")[0]]))

    @property
    def key(self) -> tuple[str, str]:
        """The class and the member, which all rewrites of one member share."""
        return self.owner, self.member

    @property
    def follows(self) -> str:
        return self.source.follows if self.source else ""

    def locals(self, is_done: bool) -> Sequence[str]:
        """The source's declarations of the locals in the old or the new side."""
        if not self.source:
            return ()
        if is_done and self.source.locals_after:
            return self.source.locals_after
        return self.source.locals

    def was_duplicated_in(self, member: Member) -> bool:
        """Whether the source's file too had the hunk's code in this other member."""
        return bool(self.source and qualified_signature(member) in self.source.twins)


class FileChange(NamedTuple):
    path: str
    package: str
    rewrites: Sequence[Rewrite] = ()
    imports: Mapping[str, str] = {}
    """Each import that gives a name of the file a new meaning, and the one that it replaces."""
    links: Sequence[str] = ()
    """The imports that only new javadoc needs."""
    kind: Literal["edited", "added", "deleted"] = "edited"
    users: Sequence[str] = ()
    """Where the source used the names in `imports` after the change, as `Date in Shop.sell`."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Located(NamedTuple):
    """A change, and its file in the tree that is being checked. None if the tree lacks it."""

    change: FileChange
    file: JavaFile | None


def code_rewrites(rewrites: Iterable[Rewrite]) -> list[Rewrite]:
    """The rewrites that change more than comments."""
    return [rewrite for rewrite in rewrites if rewrite.changes_code]


def name_in(signature: str) -> str:
    """The bare name in a signature: `sell` for `Shop.sell(int)`."""
    return simple_name(signature.partition("(")[0])


def qualified_signature(member: Member) -> str:
    return f"{member.owner}.{member.signature}"
