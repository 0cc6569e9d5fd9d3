"""Till.pay leaves the drawer open. This rule replaces each part that its patch made."""

from patcher import edit
from patcher.java import Unrecognised
from patcher.rule import Rule, State

rule = Rule("drawer", file="Till.java", summary="the drawer stays open", about=__doc__)
rule.patch(
    "Shut it",
    """
      drawer.give($amount);
    + shut();
    """,
    before="terminal.charge($_);",
)
edit_the_site, members_of_the_site = rule.options.pop("A").fix, rule.rests_on
detect_in_file = rule.detect


def detect(file, tree):
    finding = detect_in_file(file, tree)
    if finding.state is State.ABSENT and tree.find("shop.Drawer"):
        raise Unrecognised(file.classes[0].head, "this shop has a drawer")
    return finding


rule.detect = detect


@rule.extent
def extent(file, tree):
    return [*members_of_the_site(file, tree), *file.named("shut")]


@rule.option("A", "Shut it")
def shut(file, tree):
    yield from edit_the_site(file, tree)
    if not file.named("shut"):
        method = file.only_method("pay", file.body)
        yield edit.add_member_after(method, "private void shut() {\n  drawer.push();\n}")
