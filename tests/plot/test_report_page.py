"""What a report says, against what was planted."""

import re
from html.parser import HTMLParser
from xml.etree.ElementTree import TreeBuilder

import numpy as np
import pytest
from survey import COMMANDS, HOSTILE, PLANTED, write_report

import inlier
from inlier._report import Section, page, render_page


class Parser(HTMLParser):
    def __init__(self):
        super().__init__()
        self.tree = TreeBuilder()

    def handle_starttag(self, tag, attrs):
        self.tree.start(tag, dict(attrs))
        if tag in ("img", "meta"):
            self.tree.end(tag)

    def handle_endtag(self, tag):
        self.tree.end(tag)

    def handle_data(self, data):
        self.tree.data(data)


def parse(html):
    parser = Parser()
    parser.feed(html)
    return parser.tree.close()


def text(element):
    return " ".join(element.itertext())


def tables(element):
    """Each table, as the cells under each heading."""
    cells = [[[text(cell) for cell in row] for row in table.iter("tr")] for table in element.iter("table")]
    return [{heading: column for heading, *column in zip(*rows, strict=True)} for rows in cells]


def values(seed=0):
    return np.random.default_rng(seed).standard_normal((200, 1))


@pytest.fixture
def no_pictures(monkeypatch):
    monkeypatch.setattr(page, "MOST_PICTURES", 0)


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_lists_the_planted_rows_with_their_text(command, tmp_path):
    html = parse(write_report(tmp_path, command).read_text("utf-8"))
    suspects = tables(html)[-1]
    listed = [int(row) for row in suspects["Row"]]
    is_ranked = not command.startswith(("list", "max"))
    assert set(PLANTED) <= set(listed[:5] if is_ranked else listed)
    assert suspects["id"] == [f"sample-{row}" for row in listed]
    assert HOSTILE in suspects["site"]
    assert html.find(".//script") is None
    assert [image.get("src")[:22] for image in html.iter("img")] == ["data:image/png;base64,"]


@pytest.mark.usefixtures("no_pictures")
def test_each_group_has_a_linked_section_with_its_own_answer_and_suspects(tmp_path):
    html = parse(write_report(tmp_path, "regress", "--by", "site").read_text("utf-8"))
    sections = {f"#{section.get('id')}": section for section in html.iter("section")}
    assert [text(link) for link in html.iter("a")] == ["site = north", f"site = {HOSTILE}"]
    for parity, link in enumerate(html.iter("a")):
        answer, suspects = tables(sections[link.get("href")])
        planted = {f"sample-{row}" for row in PLANTED if row % 2 == parity}
        assert set(suspects["id"][: len(planted)]) == planted
        np.testing.assert_allclose([float(cell) for cell in answer["Coefficient"]], [10, 1], atol=0.15)


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize(("positions", "row", "caption"), [(1000 + np.arange(200), "1007", "0."), (None, "7", "0,")])
def test_a_section_says_how_its_rows_are_numbered(positions, row, caption):
    X = values()
    X[7] = 50
    html = parse(render_page([Section(inlier.covariance(X), "north", positions=positions)], title=""))
    assert tables(html)[-1]["Row"][0] == row
    assert f"Rows are counted from {caption}" in text(html)


@pytest.mark.usefixtures("no_pictures")
@pytest.mark.parametrize("function", [inlier.mean, inlier.covariance])
def test_missing_values_do_not_crowd_out_the_suspects(function):
    X = values()
    X[:20], X[99] = np.nan, 50
    with pytest.warns(inlier.InlierWarning, match="NaN"):
        result = function(X)
    html = parse(render_page([Section(result)], title=""))
    assert "99" in tables(html)[-1]["Row"]
    assert "20 rows held missing" in text(html)


@pytest.mark.usefixtures("no_pictures")
def test_an_offset_does_not_hide_the_digits_that_matter():
    result = inlier.locate(values()[:, 0] + 1e9)
    (location,) = tables(parse(render_page([Section(result)], title="")))[0]["Location"]
    assert abs(float(location.replace(",", "")) - result.location) < result.stderr / 20


def test_doubts_are_spelled_out_and_have_first_claim_on_the_pictures(monkeypatch):
    monkeypatch.setattr(page, "MOST_PICTURES", 1)
    with pytest.warns(inlier.InlierWarning):
        doubtful = inlier.locate(np.r_[values(), values(1) + 9][:, 0], min_share=0.3)
    html = parse(render_page([Section(inlier.mean(values())), Section(doubtful)], title=""))
    sure, unsure = html.iter("section")
    assert "no doubts" in text(sure)
    assert doubtful.doubts[0] in text(unsure)
    assert "doubts about 1 of these 2" in text(html)
    assert [len(section.findall(".//img")) for section in (sure, unsure)] == [0, 1]


@pytest.mark.usefixtures("no_pictures")
def test_a_page_is_short_however_large_the_input():
    result = inlier.mean(np.random.default_rng(0).standard_normal((60, 3000)))
    carried = {f"text {j}": ["word " * 10_000] * 60 for j in range(50)}
    html = render_page([Section(result, carried=carried)], title="", notes=["A note."] * 30)
    assert len(html) < 25_000
    assert re.findall(r"The first \d+ of [\d,]+|\d+ more notes", html) == [
        "24 more notes",
        "The first 20 of 3,000",
        "The first 5 of 50",
    ]
