"""Every Python example in the manual runs."""

import inspect
import re
from pathlib import Path

import pytest

import inlier

ROOT = Path(__file__).parent.parent
PAGES = [page for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))] if "```python" in page.read_text()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run(page):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(example, names)
    assert "inlier" in names or "simulate" in names


REFERENCE = (ROOT / "docs" / "reference.md").read_text()
FITTING = re.findall(r"^\| `(\w+)(\(.*?\))` \| `(\w+)` \| (.*?) \|", REFERENCE, re.MULTILINE)


def test_the_reference_names_everything_public():
    assert [name for name in inlier.__all__ if not re.search(rf"`{name}[`(]", REFERENCE)] == []


@pytest.mark.parametrize(("name", "signature", "result", "fields"), FITTING, ids=[row[0] for row in FITTING])
def test_the_reference_gives_the_true_signatures_and_fields(name, signature, result, fields):
    parameters = inspect.signature(getattr(inlier, name)).parameters.values()
    assert str(inspect.Signature([each.replace(annotation=each.empty) for each in parameters])) == signature
    kind = getattr(inlier, result)
    public = {field for field in [*dir(kind), *kind.__dataclass_fields__] if not field.startswith("_")}
    assert public == {"doubts", "columns", *re.findall(r"`(\w+)`", fields)}


@pytest.mark.parametrize("page", [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")], ids=lambda page: page.name)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
