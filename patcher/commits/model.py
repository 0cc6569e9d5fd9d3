"""What a generated rule stores. The fields, their order and their strings are a stored format."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Literal, NamedTuple

from patcher.commits.hunk import Hunk, hunk_of
from patcher.java import JavaFile, Member
from patcher.java.names import simple_name


class Source(NamedTuple):
    """What the diff's own file had around a hunk. With it, code that differs a little will do."""

    depths: Sequence[int] = (0,)
    """How many blocks of the member are around the first line that changes."""
    locals: Sequence[str] = ()
    """How the hunk's locals were declared, and any others that were declared alike."""
    locals_after: Sequence[str] = ()
    """How those locals were declared after the change, if that differs."""
    uses: Mapping[str, str] = {}
    """What the names in the new lines stood for, where the file said. See `Meaning`."""
    repeats: Mapping[str, int] = {}
    """How often the member had a statement that changes somewhere else too."""
    twins: Sequence[str] = ()
    """The other members that had the same code, and a new or removed member's overloads."""
    users: Mapping[str, int] = {}
    """For a member that comes, goes or gets other parameters: who used its name afterwards."""
    follows: str = ""
    """For a member that comes or goes: the one above it."""
    headers: Mapping[str, str] = {}
    """How the member was declared afterwards, and the others that the new lines name."""


class Rewrite(NamedTuple):
    owner: str
    """The class, as `Outer.Inner`."""
    member: str
    """With a `source`, its signature, and else its name. Empty to look in the whole class."""
    before: str
    after: str
    """Both with enough unchanged code around the change to tell its place from any other.
    One is empty for a member that comes or goes."""
    becomes: str = ""
    """The member's new signature, if that changes."""
    source: Source | None = None
    """Without a source, every token must be the same."""

    @property
    def hunk(self) -> Hunk:
        return hunk_of(self.before, self.after)

    @property
    def changes_code(self) -> bool:
        """Whether more than comments change. Other rewrites decide no state, and may be missed."""
        return self.hunk.changes_code

    @property
    def adds_member(self) -> bool:
        return bool(self.source) and not self.before.strip()

    @property
    def removes_member(self) -> bool:
        return bool(self.source) and not self.after.strip()

    @property
    def is_whole(self) -> bool:
        """Whether the hunk is a whole member, which comes or goes."""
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
    """Who used the names of `imports` afterwards, as `Date in Shop.sell`."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]


class Located(NamedTuple):
    """A change, and the file that it is about in some tree, if that has one."""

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
