import re

import pytest

from support import ROOT

PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_python_example_prints_what_its_comment_says(page, capsys):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)
    exec(example, {})
    assert capsys.readouterr().out.split() == example.rpartition("#")[2].split()


def test_every_link_leads_to_a_file():
    links = [page.parent / link for page in PAGES for link in re.findall(r"\]\(([^):#]+)[#)]", page.read_text())]
    assert links
    assert [link for link in links if not link.exists()] == []
