"""links.py ROOT: the links, anchors and paths in the README and the docs lead somewhere, and the README lists each page."""

import re
import sys
from functools import cache
from pathlib import Path

root = Path(sys.argv[1]).resolve()
readme, pages = root / "README.md", sorted((root / "docs").glob("*.md"))


@cache
def prose(page):
    return re.sub(r"(?s)```.*?```", "", page.read_text())


def anchors(page):
    """As GitHub makes them of the headings."""
    return {
        re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in re.findall(r"(?m)^#+ (.*)", prose(page))
    }


faults = [f"README.md does not list {page.name}" for page in pages if f"(docs/{page.name})" not in prose(readme)]
for page in [readme, *pages]:
    for link in re.findall(r"\]\((?!https?:)(.*?)\)", re.sub(r"`.*?`", "", prose(page))):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            faults.append(f"{page.name} links to {link}")
    for path in re.findall(r"`((?:src|tests|tools|bench|scripts|cmake)/[a-zI0-9_./*-]+)[ `]", prose(page)):
        if not any(root.glob(path)):
            faults.append(f"{page.name} names {path}")
sys.exit("\n".join(faults) or None)
