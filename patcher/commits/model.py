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
    """How many blocks are around the first changed line. Two numbers if the change alters that."""
    locals: Sequence[str] = ()
    """The declarations of the hunk's locals, such as `int sum = 0`.

    Locals that are declared alike, such as `int count = 0`, are stored too. Otherwise `count` could
    later be mistaken for a renamed `sum`.
    """
    locals_after: Sequence[str] = ()
    """How those locals were declared after the change, if that differs."""
    uses: Mapping[str, str] = {}
    """What each name in the new lines referred to, if the file showed that. See `Meaning`."""
    repeats: Mapping[str, int] = {}
    """For each changed statement: how many more copies of it the member had, outside the hunks."""
    twins: Sequence[str] = ()
    """The signatures of the other members that had the hunk's code too, such as `Shop.buy(int)`.

    If the hunk adds or removes a whole method, that method's overloads are listed as well.
    """
    users: Mapping[str, int] = {}
    """How often each member used the changed member's name after the change: `{"Shop.buy": 2}`.

    A fix declines if the checked file has more uses. This is stored only if the change could break
    or redirect a use, as by removing a method. See `guard.member_users`.
    """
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
    """If this is None, only an exact fit counts, and the code around the hunk is not checked."""

    @property
    def hunk(self) -> Hunk:
        return hunk_of(self.before, self.after)

    @property
    def changes_code(self) -> bool:
        """Whether the hunk changes code, and not just comments or layout.

        A rewrite that changes no code plays no part in deciding whether a file is fixed. The fix
        skips such a rewrite if it does not match.
        """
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
    """The new imports that change what a name in the file means, each with the import it replaces.

    An example is `{"java.sql.Date": "java.util.Date"}`. The value is empty if no import is removed.
    """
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
