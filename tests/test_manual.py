"""The pages, the help and the man pages agree with each other and with the programs."""

import re

import pytest

from harness import PROJECT, need
from kits.manual import DOCS, PAGES, all_helps, completions, options_of

pytestmark = pytest.mark.plain_only


@pytest.fixture(scope="module")
def helps(module_box):
    return all_helps(module_box)


@pytest.fixture(scope="module")
def man(module_box):
    """The text of a page, as man shows it from the installation."""
    folder = module_box.installation.bin.parent / "share/man"

    def show(*name):
        command = [need("man"), "--warnings", "--no-hyphenation", "-M", folder, *name]
        shown = module_box.run(*command, env={"MANWIDTH": 400})
        assert not shown.stderr
        return shown.stdout.replace("\N{HYPHEN}", "-")

    return show


def prose(page):
    return re.sub(r"^```.*?^```|^    [^\n]*", "", page.read_text(), flags=re.M | re.S)


def links(page):
    targets = re.findall(r"\]\(([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page)))
    for file, _, anchor in (target.partition("#") for target in targets if "://" not in target):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles}


def test_every_link_resolves():
    found = [(page, *link) for page in PAGES for link in links(page)]
    assert len(found) > 400
    assert not [
        f"{page.name}: {file.name}#{anchor}"
        for page, file, anchor in found
        if not file.exists() or (anchor and anchor not in anchors(file))
    ]


def test_the_index_has_every_page():
    listed = {file for file, _ in links(DOCS / "README.md")}
    assert [page.name for page in PAGES if page not in listed] == ["README.md", "README.md"]


def unknown_words(line, helps):
    """`line` follows the word perfctl. The options after -- are another program's."""
    words = re.split(r" -- |  |[#;&|>]", re.sub(r"'[^']*'", "", line))[0].split()
    name = next((name for name in (" ".join(words[:2]), words[0]) if name in helps), None)
    if not name:
        return [] if words[0] in ("help", "node", "launch", "slurm", "complete") else words[:1]
    known = {*options_of(helps[name])}
    known |= {"--rank", "--ranks"} if known & {"--rank", "--ranks"} else set()
    return [
        word for word in re.findall(r"(?<![\w=-])--[a-z-]+", " ".join(words)) if word not in known
    ]


def test_command_lines_have_only_commands_and_options_that_exist(helps):
    assert unknown_words("trace start 42 --four 2s", helps) == ["--four"]
    texts = {page.name: page.read_text() for page in PAGES}
    texts |= {name: re.sub("(?m)^  ", "    ", text) for name, text in helps.items()}
    lines = [
        (name, line)
        for name, text in texts.items()
        for line in re.findall(r"(?:`|^ {4}(?:\$ )?)perfctl ([a-z][^`\n]*)", text, re.M)
    ]
    assert len(lines) > 400
    assert not [(name, line) for name, line in lines if unknown_words(line, helps)]


def test_every_help_has_examples_and_fits_a_terminal(module_box, helps):
    programs = ["perfctl", "perfd", "perfd-instrument"]
    for name, text in (helps | {p: module_box.run(p, "--help").stdout for p in programs}).items():
        assert text.startswith("Usage: ") and re.search(r"^Examples:\n  .*perf", text, re.M), name
        assert max(map(len, text.partition("\nMore: ")[0].splitlines())) <= 100, name
    assert module_box.perfctl("help", "trace", "start").stdout == helps["trace start"]


def test_completion_offers_the_options_of_the_help(module_box, helps):
    assert len(helps) > 45
    for name, text in helps.items():
        assert completions(module_box, *name.split(), "-") == ("nothing", options_of(text)), name


def test_each_command_has_a_man_page_with_its_options_and_examples(helps, man):
    pages = {name: man(f"perfctl-{name}") for name in helps if " " not in name}
    for name, text in helps.items():
        page = pages[name.split()[0]]
        for option in options_of(text):
            assert re.search(rf"^ +(-\w, )?{option}\b", page, re.M), (name, option)
        for example in text.partition("Examples:\n")[2].partition("\n\n")[0].splitlines():
            assert name == "query" or example.strip().split("  ")[0] in page
    overview = man("perfctl")
    assert all(f"perfctl-{name}(1)" in overview for name in pages.keys() - {"query"})
    assert not any(re.search(r"\]\(|\|---", page) for page in pages.values())


def test_the_other_man_pages(module_box, man):
    keys = re.findall(r"^#([a-z].*)", (PROJECT / "etc/perfd.conf").read_text(), re.M)
    for name, wanted in {
        "8 perfd": options_of(module_box.run("perfd", "--help").stdout),
        "5 perfd.conf": keys,
        "5 perfd-filter": ["global_start [ region timestep : 100 ]", r"(\w+)+\d"],
        "3 perfd_work": ["void perfd_work(double flops, double bytes);", "use perfd"],
        "1 perfd-c++": ["--instrument-filter=FILE", "-finstrument-functions"],
        "1 perfd-python": ["__main__:<module>"],
    }.items():
        page = man(*name.split())
        assert wanted and not [text for text in wanted if text not in page], name
