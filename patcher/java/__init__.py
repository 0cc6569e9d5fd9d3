"""Java source as rules see it: files, their members, and the nodes inside those."""

from patcher.java.file import JavaFile, Member, per_file
from patcher.java.node import Node, Place

__all__ = ["JavaFile", "Member", "Node", "Place", "per_file"]
