from support import results
from workshop import Workshop

HALF = "    open();\n    Item item = next();\n{}    item.sell();\n    close();\n"
GUARD = "    if (item == null) {{\n{}      return;\n    }}\n"


def shop(first, second):
    halves = (
        f"    for (int i : {n}) {{\n{HALF.format(code)}    }}\n" for n, code in (first, second)
    )
    return f"class Shop {{\n  void f() {{\n{''.join(halves)}  }}\n}}\n"


def test_undoing_an_earlier_fix_does_not_pass_a_lookalike_off_as_the_fix(tmp_path):
    bare, logged = GUARD.format(""), GUARD.format("      missing(item);\n")
    history = [("", ""), (bare, ""), (logged, ""), (logged, logged)]
    versions = [shop(("mornings", a), ("evenings", b)) for a, b in history]
    workshop = Workshop(tmp_path, versions[0])
    for name, old, new in zip(("guard", "log", "both"), versions, versions[1:], strict=False):
        workshop.file.write_text(old)
        assert workshop.new(old, new, name=name).status == 0

    workshop.file.write_text(shop(("mornings", bare), ("evenings", logged)))
    states = {r["rule"]: r["state"] for r in results("--rules", workshop.rules, workshop.file)}
    assert states["log"] in ("affected", "unknown")
