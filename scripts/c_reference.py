"""Prints docs/c-reference.md, which is the public headers without what only a compiler needs."""

import re
from pathlib import Path

FOLDER = Path(__file__).resolve().parent.parent / "include" / "nock"

# They hold only Arrow's own declarations, and the other headers.
LEFT_OUT = ("abi.h", "nock.h")

# Guards, includes, ADBC's own declarations, and the bodies of macros that define functions.
NOISE = (
    r"\A\s*#ifndef .*\n#define .*\n|#endif\s*\Z",
    r"^(#include .*|#undef .*|NOCK_(BEGIN|END)_DECLS)\n",
    r"^#ifndef ADBC\n(?s:.*)^#endif\n",
    r"^#define NOCK_DEFINE_(.*\\\n)*.*\n",
)
DECLARATIONS = (
    r"^(?:NOCK_MUST_CHECK )?static inline ([^;{]*?)\s*^\{(?s:.*?)^\}",
    r"^NOCK_(?:API|FALLIBLE)\s+([^;]*);",
)

INTRODUCTION = """# C reference

`make docs` makes this page from the headers. [The guide](c-guide.md) has the conventions and an
example. A function that returns `nock_status` can fail, and its result must be checked.
`<nock/abi.h>` and `<nock/adbc.h>` declare the structs of Arrow's [C interfaces](exchange.md) and of
[ADBC](sqlite.md).
"""


def one_declaration(found):
    """Drops the export macro, and wraps the parameters again."""
    head, _, parameters = " ".join(found[1].split()).partition("(")
    lines = [f"{head}("]
    for parameter in parameters.strip().split(", "):
        if len(lines[-1]) + len(parameter) > 98:
            lines = [*lines[:-1], lines[-1].rstrip(), "    "]
        lines[-1] += f"{parameter}, "
    return "\n".join(lines).removesuffix(", ") + ";"


def section(path):
    """The header's first paragraph, and the rest as code."""
    comment, _, code = path.read_text().partition("*/")
    summary, _, rest = comment.removeprefix("/* ").partition("\n *\n * ")
    for pattern in NOISE:
        code = re.sub(pattern, "", code, flags=re.M)
    for pattern in DECLARATIONS:
        code = re.sub(pattern, one_declaration, code, flags=re.M)
    code = re.sub(r"\n{3,}", "\n\n", f"/* {rest}*/\n{code}" if rest else code).strip()
    return re.sub(
        r"<(nock/\S+\.h)>", r"`<\1>`", " ".join(summary.replace("\n *", " ").split())
    ), code


def main():
    sections = {p.name: section(p) for p in sorted(FOLDER.glob("*.h")) if p.name not in LEFT_OUT}
    print(INTRODUCTION)
    print(", ".join(f"[{name}](#{name.replace('.', '')})" for name in sections))
    for name, (summary, code) in sections.items():
        print(f"\n## {name}\n\n{summary}\n\n```c\n{code}\n```")


if __name__ == "__main__":
    main()
