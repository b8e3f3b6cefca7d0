"""The words that the model sees."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.essay.documents import ESSAY, PLAIN, POLISHED, QUOTATION, SOURCES, markdown
from vedette.essay.cleaning.characters import Normalised
from vedette.essay.prose import prose_of

BODY = "\n\n".join(PLAIN)
WORDS = tuple(BODY.split())


def own(text):
    return " ".join(prose_of(text).words)


def test_tildes_between_scenes_hide_no_prose():
    assert prose_of("\n\n~~~\n\n".join(PLAIN)).words == WORDS
    assert prose_of(f"{PLAIN[0]}\n\n~~~text\n{PLAIN[1]}\n~~~").words == tuple(PLAIN[0].split())


def test_plain_prose_is_kept_word_for_word():
    prose = prose_of(BODY)
    assert prose.words == WORDS
    assert tuple(BODY[start:end] for start, end in prose.spans) == WORDS
    assert (prose.left_out, prose.normalised) == ((), Normalised())


def test_title_block_headings_quotation_and_sources_are_left_out():
    text = markdown()
    prose = prose_of(text)
    expected = " ".join(PLAIN + POLISHED).replace(" (Example, 2020)", "")
    assert " ".join(prose.words) == expected
    found = [(part.kind, text[part.start : part.end]) for part in prose.left_out]
    assert found == [
        *(("heading", line) for _, line in ESSAY[:4]),
        ("quotation", QUOTATION),
        ("heading", "What the studies say"),
        ("citation", "(Example, 2020)"),
        *(("bibliography", line) for line in ("Works Cited", *SOURCES)),
    ]


@pytest.mark.parametrize("width", [45, 60, 72, 80, 100, 5000])
@pytest.mark.parametrize("between", ["\n", "\n\n", "\r\n\r\n"])
def test_wrapping_changes_no_word(width, between):
    margins = {"quote": {"initial_indent": "> ", "subsequent_indent": "> "}}
    wrapped = (textwrap.fill(text, width, **margins.get(style, {})) for style, text in ESSAY)
    assert own(between.join(wrapped)) == own(markdown())


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("It’s “fine” — ﬁne…", 'It\'s "fine" - fine...'),
        ("a—b and a--b and 1–2.", "a - b and a - b and 1-2."),
        ("So ,we\u00a0left .Then it rained,hard.", "So, we left. Then it rained, hard."),
        ("See e.g. www.example.org, the U.S.A. and 3.5.", None),
        ("A **bold**, _soft_ [link](https://a.example/) `b`.", "A bold, soft link b."),
        ("Keep snake_case and 2 * 3.", None),
        ("Cafe\u0301 is so\u00adft.", "Café is soft."),
        ("It is so [1, 2] (Doe et al., 2019; Roe 45).", "It is so."),
        ("Doe (2019) agrees (and so do I, since 2020).", "Doe agrees (and so do I, since 2020)."),
        ('Doe says, "we all sleep far too little." I do.', "Doe says. I do."),
        ("Doe says ‘the pupils’ days don’t start well’ and I agree.", "Doe says and I agree."),
        ('I read "The Early Bus" twice.', None),
        ('A stray " mark and "another one hide no words at all.', None),
    ],
)
def test_a_sentence_is_spelt_in_one_way(typed, expected):
    assert own(f"{BODY} {typed}") == f"{' '.join(WORDS)} {expected or typed}"


def test_disguises_are_undone_and_counted():
    disguised = "\ufeff" + BODY.replace("a", "а").replace("th", "t\u200bh").replace("I", "Ｉ")
    prose = prose_of(disguised)
    assert prose.words == WORDS
    assert prose.normalised == Normalised(BODY.count("a") + BODY.count("I"), BODY.count("th"))
    assert disguised[slice(*prose.spans[1])] == "t\u200bhink"


def test_real_greek_and_russian_stay_as_they_are():
    text = f"{BODY} The angle α is small, and сон means sleep."
    assert prose_of(text).words == tuple(text.split())
    assert prose_of(text).normalised == Normalised()


@pytest.mark.parametrize(
    "text",
    [
        pytest.param("\n\n".join(f"> {p}" for p in PLAIN), id="block-quotation"),
        pytest.param("\n\n".join(f"# {p}" for p in PLAIN), id="headings"),
        pytest.param(f"```\n{BODY}\n```", id="code-fence"),
        pytest.param(f"References\n\n{BODY}", id="false-bibliography"),
        pytest.param(f'"{BODY}"', id="quotation-marks"),
        pytest.param("\n\n".join(f'"{p}"' for p in PLAIN), id="each-in-quotation-marks"),
        pytest.param("\n\n".join(f"\t{p}" for p in PLAIN), id="first-line-indents"),
        pytest.param("\n".join(f"- {p}" for p in PLAIN), id="bullets"),
    ],
)
def test_marks_around_a_whole_essay_hide_nothing(text):
    assert own(text).replace('"', "") == " ".join(WORDS)


def test_an_indented_block_is_a_quotation():
    block = textwrap.indent(textwrap.fill(QUOTATION, 60), "    ")
    paragraphs = [textwrap.fill(paragraph, 72) for paragraph in PLAIN]
    assert prose_of("\n\n".join([paragraphs[0], block, *paragraphs[1:]])).words == WORDS


def test_a_bibliography_without_line_breaks_is_left_out():
    assert prose_of(" ".join([*PLAIN, "References", *SOURCES])).words == WORDS


PIECES = [*"\"'()[]*_`#>|-.,:!? \t\n\r\0\u200b\u00ad\u2014\u0430\ufb01\u00a0\u0301\ud800", "\n\n"]
PIECES += ["one two three four five six", "Sources", "(Doe, 2020)", "Word", "1. ", "```", "](x)"]


@settings(max_examples=400, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from(PIECES) | st.characters(), max_size=40).map("".join))
def test_every_word_has_a_place_in_the_original(text):
    prose = prose_of(text)
    assert len(prose.words) == len(prose.spans)
    assert list(prose.spans) == sorted(prose.spans)
    spans = [*prose.spans, *((part.start, part.end) for part in prose.left_out)]
    assert all(0 <= start < end <= len(text) for start, end in spans)
