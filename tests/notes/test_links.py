import pytest

from engram_store.sources.notes.links import LinkResolver
from engram_store.sources.notes.markdown import outline

VAULT = [
    "/v/Home.md",
    "/v/Plan.md",
    "/v/work/Plan.md",
    "/v/work/deep/Log.md",
    "/v/work/My file.md",
    "/v/docs/README.md",
    "/v/docs/v1.2.md",
    "/v/docs/Cafe\u0301.md",
    "/other/Plan.md",
    "/other/v1.2.md",
]


def resolve(paths, source, written):
    return LinkResolver(paths).resolve(source, outline(written, "a.md").links[0])


@pytest.mark.parametrize(
    ("source", "written", "expected"),
    [
        ("/v/Home.md", "[[plan]]", "/v/Plan.md"),
        ("/v/work/deep/Log.md", "[[Plan.md]]", "/v/work/Plan.md"),
        ("/v/work/Plan.md", "[[v1.2]]", "/v/docs/v1.2.md"),
        ("/v/Home.md", "[[Café]]", "/v/docs/Cafe\u0301.md"),
        ("/v/docs/README.md", "[[work/Plan#Goals|x]]", "/v/work/Plan.md"),
        ("/v/Home.md", "[[deep/Log]]", "/v/work/deep/Log.md"),
        ("/v/Home.md", "[[My\xa0file]]", "/v/work/My file.md"),
        ("/v/Home.md", "[[#Top]]", "/v/Home.md"),
        ("/v/Home.md", "[[eep/Log]]", None),
        ("/v/work/Plan.md", "[a](../Plan.md)", "/v/Plan.md"),
        ("/v/work/Plan.md", "[a](My%20file.md?plain=1)", "/v/work/My file.md"),
        ("/v/work/deep/Log.md", "[a](/docs/v1.2.md)", "/v/docs/v1.2.md"),
        ("/v/work/Plan.md", "[a](/Plan.md)", "/v/Plan.md"),
        ("/v/Home.md", "[a](docs/)", "/v/docs/README.md"),
        ("/v/Home.md", "[a](./Log.md)", None),
        ("/v/Home.md", "[a](https://example.org/Plan.md)", None),
    ],
)
def test_resolution(source, written, expected):
    assert resolve(VAULT, source, written) == expected


def test_windows_and_relative_paths_come_back_as_given():
    assert resolve(["C:\\v\\a\\B.md"], "C:\\v\\c\\D.md", "[b](../a/B.md)") == "C:\\v\\a\\B.md"
    assert resolve(["a/B.md"], "c/D.md", "[b](/a/B.md)") == "a/B.md"


def test_of_names_that_differ_in_case_the_one_written_wins():
    assert resolve(["Plan.md", "plan.md"], "x.md", "[[plan]]") == "plan.md"


@pytest.mark.parametrize(
    ("title", "path"),
    [
        ("House/Roof", "/v/pages/house___roof.md"),
        ("why?", "/v/pages/why%3F.org"),
        ("Mar 2nd, 2026", "/v/journals/2026_03_02.md"),
    ],
)
def test_logseq_links_by_title_and_by_day(title, path):
    resolver = LinkResolver([path, "/v/pages/other.md"])
    assert resolver.resolve("/v/pages/other.md", outline(f"[[{title}]]", "a.md").links[0]) == path
