"""Java source as rules see it: files, their members, and the nodes inside those."""

from patcher.java.file import JavaFile
from patcher.java.node import Node
from patcher.java.outline import Member
from patcher.java.place import Place, Unrecognised

__all__ = ["JavaFile", "Member", "Node", "Place", "Unrecognised"]
