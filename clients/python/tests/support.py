"""Finds the examples in the manual."""

import re
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
ROOT = PACKAGE.parent.parent


def section(page, heading):
    """The heading None gives what comes before the first."""
    parts = [None, *re.split(r"^## (.*)$", page.read_text(), flags=re.M)]
    return parts[parts.index(heading) + 1]


def readme_section(heading):
    return section(PACKAGE / "README.md", heading)


def code_blocks(markdown, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", markdown, re.M | re.S)
