"""Java source as rules see it: files, their members, and the nodes inside those."""

from patcher.java.file import JavaFile, Member, per_file
from patcher.java.node import Node

__all__ = ["JavaFile", "Member", "Node", "per_file"]
