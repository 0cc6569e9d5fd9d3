"""How every git command is started. It imports nothing, so that the hook can use it early."""

# core.fsmonitor names a program, and a tree that is being checked must not choose one.
GIT = ("git", "-c", "core.fsmonitor=false")
# The second is for a git that does not know the first.
NO_REMOTE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}
RULES_QUESTION = ("config", "-z", "--path", "--get-all", "patcher.rules")
