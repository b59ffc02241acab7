"""Every link in the docs, and every page that the product names, leads somewhere."""

import re

from support.daemon import ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
PRODUCT = ("cmake", "config", "include", "scripts", "src")

LINK = re.compile(r"\]\((?!\w+:)([^)\s]+)\)")
# As in: docs/rules.md#fit, or "The journal's volume" in docs/install.md
MENTION = re.compile(r'(?:"([^"\n]+)" in )?\b(docs/[\w-]+\.\w+)(?:#([\w-]+))?')


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchor_of(heading):
    """As GitHub makes it."""
    return re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")


def resolves(path, anchor):
    if not path.exists() or not anchor:
        return path.exists()
    return anchor in map(anchor_of, re.findall(r"^#+ (.+)", prose_of(path), re.MULTILINE))


def links_of(page):
    for link in LINK.findall(prose_of(page)):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


def test_every_link_resolves():
    links = [(page.name, *link) for page in PAGES for link in links_of(page)]
    assert links
    assert [(name, path, anchor) for name, path, anchor in links
            if not resolves(path, anchor)] == []


def test_every_page_is_linked_from_another():
    linked = {path for page in PAGES for path, _ in links_of(page) if path != page}
    assert set(ROOT.glob("docs/*.md")) - linked == set()


def test_every_page_that_the_product_names_exists():
    files = [path for folder in PRODUCT for path in (ROOT / folder).rglob("*") if path.is_file()]
    mentions = [(file, page, anchor or anchor_of(heading)) for file in files
                for heading, page, anchor in MENTION.findall(file.read_text(errors="replace"))]
    assert mentions
    assert [(file, page, anchor) for file, page, anchor in mentions
            if not resolves(ROOT / page, anchor)] == []


def test_every_cause_code_is_explained():
    [listed] = re.findall(r"CauseCode:\s+enum: \[(.*?)\]", (ROOT / "docs/openapi.yaml").read_text(),
                          re.DOTALL)
    page = (ROOT / "docs/no-bid.md").read_text()
    assert [code for code in re.findall(r"\w+", listed) if f"| `{code}` |" not in page] == []


def test_every_reason_code_is_explained_and_in_the_api(start_daemon):
    metrics = start_daemon(objects=[], wait="/livez").get("/metrics").text
    codes = re.findall(r'^bidgate_decline_reasons_total\{\w+="(\w+)"', metrics, re.MULTILINE)
    assert "no_capacity" in codes
    for page in ("no-bid.md", "openapi.yaml"):
        words = re.findall(r"\w+", (ROOT / "docs" / page).read_text())
        assert [code for code in codes if code not in words] == [], page
