"""The page: its sections, and what stands above them."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from importlib.resources import files

from inlier._plot import picture_of
from inlier._plot.words import counted
from inlier._report.answers import Answer, answer_of
from inlier._report.markup import Markup, Table, element, table_of
from inlier._report.suspects import Carried, suspects_of
from inlier._result import Result
from inlier._types import Indices

# A picture is most of a section's size and of the time that it takes.
MOST_PICTURES = 24
# Further notes are folded away, so that they do not push the answers off the screen.
MOST_OPEN_NOTES = 6
# Should any text ever get past the escaping, the browser still runs and fetches nothing.
POLICY = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"


@dataclass(frozen=True)
class Section:
    """One result on the page.

    Attributes:
        result: What a fit returned.
        heading: What sets it apart from the other sections, such as the name of its group.
        carried: By name, each id or text column's value for every row of the fit.
        positions: Where those rows are in the input, if they are only a part of it.
    """

    result: Result
    heading: str = ""
    carried: Carried = field(default_factory=dict)
    positions: Indices | None = None

    @property
    def doubts(self) -> Sequence[str]:
        return getattr(self.result, "doubts", ())


def render_page(sections: Sequence[Section], *, title: str, notes: Sequence[str] = ()) -> str:
    """One HTML document that needs no script and no other file. `notes` are sentences on what was read and fitted."""
    answers = [answer_of(section.result) for section in sections]
    is_alone = len(sections) == 1
    headings = [section.heading or ("" if is_alone else f"Result {j + 1}") for j, section in enumerate(sections)]
    # Doubtful answers are the ones that most need looking at.
    pictured = sorted(range(len(sections)), key=lambda j: not sections[j].doubts)[:MOST_PICTURES]

    body = [element("h1", title)]
    if notes:
        # These come first, since a column or group that was left out changes what the answers mean.
        body.append(_notes(notes))
    if len(sections) > 1:
        body.append(element("nav", *_contents(sections, headings, answers)))
    for j, (section, heading, answer) in enumerate(zip(sections, headings, answers, strict=True)):
        body.append(element("section", *_section(section, heading, answer, j in pictured), id=f"section-{j}"))
    head = element(
        "head",
        element("meta", charset="utf-8"),
        element("meta", http_equiv="Content-Security-Policy", content=POLICY),
        element("meta", name="viewport", content="width=device-width, initial-scale=1"),
        element("title", title),
        element("style", Markup(files(__package__).joinpath("page.css").read_text("utf-8"))),
    )
    return f"<!DOCTYPE html>\n{element('html', head, element('body', element('main', *body)), lang='en')}\n"


def _notes(notes: Sequence[str]) -> Markup:
    shown, folded = notes[:MOST_OPEN_NOTES], notes[MOST_OPEN_NOTES:]
    more = element("details", element("summary", counted(len(folded), "more note")), _bullets(folded)) if folded else ""
    return element("aside", _bullets(shown), more, class_="aside")


def _contents(sections: Sequence[Section], headings: Sequence[str], answers: Sequence[Answer]) -> Iterator[Markup]:
    if doubtful := sum(bool(section.doubts) for section in sections):
        yield element("p", f"There are doubts about {doubtful:,} of these {len(sections):,} answers.", class_="doubts")
    rows = [
        [element("a", heading, href=f"#section-{j}"), answer.headline, _flag(section.doubts)]
        for j, (section, heading, answer) in enumerate(zip(sections, headings, answers, strict=True))
    ]
    caption = f"To keep the page small, only {MOST_PICTURES} sections have a picture, those with doubts first."
    yield table_of(Table(["Section", "Answer", "Doubts"], rows, caption * (len(rows) > MOST_PICTURES), prose=(0, 1)))


def _section(section: Section, heading: str, answer: Answer, has_picture: bool) -> Iterator[Markup]:
    subheading = "h3" if heading else "h2"
    if heading:
        yield element("h2", heading)
    yield element("p", answer.headline, class_="headline")
    if section.doubts:
        warning = element("strong", f"Read this first: {counted(len(section.doubts), 'doubt')} about this answer")
        yield element("div", warning, _bullets(section.doubts), class_="doubts", role="note")
    yield element("p", answer.details, " The fit raised no doubts." * (not section.doubts))
    yield table_of(answer.table)
    if has_picture:
        yield _figure(section.result)
    explanation, table = suspects_of(section.result, section.carried, section.positions, bool(heading))
    yield element(subheading, "The most suspect rows")
    yield element("p", explanation)
    yield table_of(table)


def _figure(result: Result) -> Markup:
    picture = picture_of(result)
    source = Markup(f"data:image/png;base64,{b64encode(picture.png).decode()}")
    image = element("img", src=source, alt=picture.description, width=picture.width, height=picture.height)
    return element("figure", image, element("figcaption", picture.reading))


def _flag(doubts: Sequence[str]) -> str:
    return element("mark", counted(len(doubts), "doubt")) if doubts else "none"


def _bullets(sentences: Sequence[str]) -> Markup:
    return element("ul", *(element("li", sentence) for sentence in sentences))
