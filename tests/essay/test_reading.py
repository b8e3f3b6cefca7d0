"""From files to the text of each essay."""

import random

import pytest

from tests.essay import documents
from tests.essay.documents import ESSAY, PLAIN, POLISHED, SCAN, table, zipped
from vedette.core.errors import InputError
from vedette.core.inputs import Input
from vedette.core.limits import Limits
from vedette.essay.prose import prose_of
from vedette.essay.reading import files
from vedette.essay.reading.document import MAX_CHARACTERS
from vedette.essay.reading.hyphens import BREAK, mend
from vedette.essay.reading.layout import Line, blocks_of

FIRST, SECOND = "\n".join(PLAIN), "\n".join(POLISHED)
PAGE = (
    "<!DOCTYPE html><html><head><title>It is mine.</title><style>p > b {{ top: 0 }}</style></head>"
    "<body><!-- <p>Not shown at all.</p> -->{}</body></html>"
)


def read(content, name="essay", **limits):
    return files.read(Input(name, content), Limits(**limits))


def words(document):
    return prose_of(document.text, document.marked).words


def split(content, name, column=None, **limits):
    """Each essay's place, with its text or the code of its fault."""
    found = {}
    for essay in files.split(Input(name, content), Limits(**limits), column):
        try:
            outcome = files.read(essay, Limits(**limits)).text
        except InputError as error:
            outcome = error.code
        found[essay.name.removeprefix(name).removeprefix(" > ")] = outcome
    return found


@pytest.mark.parametrize(
    "content",
    [
        pytest.param(documents.docx(), id="docx"),
        pytest.param(documents.odt(), id="odt"),
        pytest.param(documents.pdf(), id="pdf"),
        pytest.param(documents.html().encode(), id="text-box"),
        pytest.param(PAGE.format(documents.html()).encode(), id="web-page"),
        pytest.param(documents.pdf(double_spaced=True), id="double-spaced-pdf"),
        *(
            pytest.param(documents.markdown().replace("'", "’").encode(encoding), id=encoding)
            for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")
        ),
    ],
)
def test_every_format_gives_the_same_words(content):
    assert words(read(content)) == prose_of(documents.markdown()).words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_look_alike_letters_do_not_change_how_a_file_is_decoded(encoding):
    rng = random.Random(0)
    for share in (0.05, 0.1, 0.2, 0.3, 0.5, 1):
        for essay in (FIRST, SECOND):
            text = "".join("\u0435" if c == "e" and rng.random() < share else c for c in essay)
            assert read(text.encode(encoding)).text == text


def test_one_windows_byte_does_not_spoil_a_file_in_utf_8():
    assert read("Zo\xeb\u2019s ".encode() + b"caf\xe9").text == "Zo\xeb\u2019s caf\xe9"


def test_word_gives_what_it_shows():
    body = (
        "<w:p><w:r><w:t>Kept</w:t><w:tab/></w:r><w:del><w:r><w:delText>cut</w:delText></w:r></w:del>"
        "<w:moveFrom><w:r><w:t>moved</w:t></w:r></w:moveFrom><w:ins><w:r><w:t>new</w:t></w:r></w:ins>"
        "<w:r><w:rPr><w:vanish/></w:rPr><w:t>hidden</w:t></w:r>"
        "<w:r><w:txbxContent><w:p><w:r><w:t>Boxed</w:t></w:r></w:p></w:txbxContent></w:r></w:p>"
        f"<w:tbl><w:tr><w:tc><w:p><w:r><w:t>{PLAIN[0]}</w:t></w:r></w:p></w:tc></w:tr></w:tbl>"
    )
    document = read(documents.word_file(body))
    assert document.text == f"Kept\tnew\n\nBoxed\n\n{PLAIN[0]}"
    assert words(document) == tuple(PLAIN[0].split())


def test_open_document_leaves_out_notes_and_comments():
    body = (
        "<text:p>One<text:s/>two<text:note><text:p>note</text:p></text:note> three"
        "<office:annotation><text:p>comment</text:p></office:annotation>.</text:p>"
    )
    assert read(documents.open_document(body)).text == "One two three."


def test_a_text_box_gives_what_it_shows():
    markup = b"One <b>t</b>wo<br>1 < 2 &amp;&#" + b"9" * 5000 + b"; more<ul><li>Last</ul>"
    assert read(markup, "onlinetext.html").text == "One two\n1 < 2 & more\n\nLast"
    assert read(b"<p>Title</p>\n\n> Markdown goes on.").format == "text"


@pytest.mark.parametrize(("inches", "gaps"), [(9, ["essay.no_text"]), (4, [])])
def test_a_picture_as_large_as_a_page_is_a_gap_in_a_document(inches, gaps):
    size = f'<ext cx="{6 * 914_400}" cy="{inches * 914_400}"/>'
    word = f"<w:p><w:drawing><pic><spPr><xfrm>{size}</xfrm></spPr></pic></w:drawing></w:p>"
    frame = f'<text:p><frame width="15cm" height="{inches}in"><image/></frame></text:p>'
    for content in (documents.word_file(word), documents.open_document(frame)):
        assert [gap.code for gap in read(content).gaps] == gaps


def test_a_footnote_and_its_mark_are_left_out_of_a_pdf():
    marked = PLAIN[0].replace("know.", "know.<super>1</super>")
    essay = [("", marked), ("", PLAIN[1]), ("note", "1 I asked them all on the bus last week.")]
    assert words(read(documents.pdf(essay))) == tuple(" ".join(PLAIN[:2]).split())


@pytest.mark.parametrize(
    ("broken", "mended"),
    [
        ("a fast|paced day", "a fast-paced day"),
        ("good educa|tion and ac|count", "good education and account"),
        ("educa|tion of well|rested pupils", "education of well-rested pupils"),
        ("home|work or homework", "homework or homework"),
        ("educa|tion, co|op or co-op", "education, co-op or co-op"),
    ],
)
def test_a_hyphen_at_the_end_of_a_line_stays_only_in_a_compound(broken, mended):
    assert mend([broken.replace("|", BREAK)]) == [mended]


def test_a_line_that_breaks_after_a_slash_gains_no_space():
    first = Line("We asked all of the parents/", 72, 520, 500, 12, 0.6)
    second = Line("guardians about it.", 72, 300, 486, 12, 0.58)
    assert blocks_of([[first, second]])[0] == (first.text + second.text, None)


def test_a_title_that_fills_its_line_stays_apart():
    title = Line("The Impact of Sleep on Marks: Causes and Cures", 72, 520, 500, 12, 0.6)
    below = Line("Sleep is a growing concern.", 72, 300, 486, 12, 0.58)
    assert blocks_of([[title, below]])[:2] == [(title.text, None), (below.text, None)]


def test_a_pdf_says_which_pages_were_not_read():
    (gap,) = read(documents.pdf([*ESSAY[:7], SCAN])).gaps
    assert gap.message.startswith("Page 2 is a picture")
    (gap,) = read(documents.pdf(), max_pages=1).gaps
    assert "--max-pages" in gap.message


OLE = b"\xd0\xcf\x11\xe0" + bytes(600)


@pytest.mark.parametrize(
    ("content", "code", "said"),
    [
        (documents.pdf([SCAN]), "essay.no_text", "scan without text"),
        (documents.pdf(password="secret"), "input.encrypted", "PDF is encrypted"),
        (OLE + "EncryptedPackage".encode("utf-16-le"), "input.encrypted", "encrypted"),
        (documents.open_document("", "<encryption-data/>"), "input.encrypted", "encrypted"),
        (documents.pdf()[:900], "input.damaged", "PDF is damaged"),
        (documents.docx()[:900], "input.damaged", "damaged"),
        (documents.word_file("<w:p>" * 3000 + "</w:p>" * 3000), "input.damaged", "damaged"),
        (zipped({"word/document.xml": '<!DOCTYPE a [<!ENTITY b "c">]><a/>'}), "input.damaged", ""),
        (OLE, "input.unsupported", "old Office"),
        (b"{\\rtf1 words}", "input.unsupported", "RTF"),
        (b"<?xml version='1.0'?><a>words</a>", "input.unsupported", "XML"),
        (b"\xff\xd8\xff\xe0", "input.unsupported", "picture"),
        (zipped({"xl/workbook.xml": ""}), "input.unsupported", "save it as CSV"),
        (random.Random(0).randbytes(3000), "input.unsupported", "unknown kind"),
        (b"a " * 3 * MAX_CHARACTERS, "input.too_large", "in parts"),
    ],
    ids=lambda value: "" if isinstance(value, bytes) else None,
)
def test_a_bad_file_is_named_as_such(content, code, said):
    with pytest.raises(InputError, match=said or None) as refusal:
        read(content)
    assert refusal.value.code == code


@pytest.mark.parametrize("make", [documents.docx, documents.odt, documents.pdf])
def test_damage_raises_nothing_but_input_errors(make):
    content, rng, outcomes = make(), random.Random(0), set()
    for _ in range(80):
        damaged = bytearray(content)
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        outcomes |= set(split(bytes(damaged), "essay").values())
    assert len(outcomes) > 1


def test_each_essay_of_a_zip_is_its_own_input():
    content = zipped(
        {
            "class/a.txt": FIRST,
            "__MACOSX/class/._a.txt": "litter",
            "class/.DS_Store": "litter",
            "class/b.docx": "not a document",
            "class/c.zip": zipped({"c.docx": documents.docx([("", "Text.")])}),
            "class/d.csv": table([["essay"], [SECOND]]),
        }
    )
    assert split(content, "class.zip") == {
        "class/a.txt": FIRST,
        "class/b.docx": "input.damaged",
        "class/c.zip > c.docx": "Text.",
        "class/d.csv > row 2": SECOND,
    }
    assert split(content, "class.zip", max_depth=1)["class/c.zip"] == "input.too_deep"
    assert split(zipped({".DS_Store": ""}), "class.zip") == {"": "input.empty"}


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("above", [[], [["Class 10b, March"], []]], ids=["plain", "title"])
def test_a_table_gives_an_input_for_each_row(separator, above):
    task = f"Discuss this. {SECOND}"
    rows = [["Name", "Task", "Your work"], ["Ada", task, FIRST], ["", "", ""], ["Bo", task, SECOND]]
    content = table([*above, *rows, ["Cy", task, ""]], delimiter=separator).encode()
    first = len(above) + 2
    assert split(content, "class.CSV") == {
        f"row {first} (Ada)": FIRST,
        f"row {first + 2} (Bo)": SECOND,
        f"row {first + 3} (Cy)": "",
    }


@pytest.mark.parametrize("last", [["Total", ""], ["TOTAL:", "2"], ["", "Grand total"], ["```"]])
def test_a_total_or_a_closing_fence_is_no_essay(last):
    rows = [["Name", "Essay"], ["Total", FIRST], ["Totale", ""], last]
    assert split(table(rows).encode(), "a.csv") == {"row 2 (Total)": FIRST, "row 3 (Totale)": ""}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        pytest.param(
            [["", "name", "essay"], [0, "Ada", "I was ill."], [1, "Bo", FIRST]],
            {"row 2 (Ada)": "I was ill.", "row 3 (Bo)": FIRST},
            id="untitled-column",
        ),
        pytest.param(
            [["name", "id", f"1234: {PLAIN[0]}"], ["Ada", 1, FIRST], ["Bo", 2, SECOND]],
            {"row 2 (Ada)": FIRST, "row 3 (Bo)": SECOND},
            id="long-question",
        ),
        pytest.param(
            [["student", FIRST], ["machine", SECOND]],
            {"row 1": FIRST, "row 2": SECOND},
            id="no-header",
        ),
        pytest.param(
            [["name", "essay", "feedback"], ["Ada", FIRST, PLAIN[0]], ["Bo", "", PLAIN[1]]],
            {"row 2 (Ada)": FIRST, "row 3 (Bo)": ""},
            id="feedback",
        ),
        pytest.param(
            [["Text", "Work"], [PLAIN[0], FIRST], [PLAIN[0], SECOND]],
            {"row 2": FIRST, "row 3": SECOND},
            id="set-text",
        ),
        pytest.param(
            [["id", "time", "essay"], ["-", "min", ""], [7, 40, FIRST]],
            {"row 3 (7)": FIRST},
            id="units",
        ),
        pytest.param(
            [["Email Address", "What is your name?", "Essay"], ["a@example.org", "Ada", FIRST]],
            {"row 2 (Ada)": FIRST},
            id="form",
        ),
    ],
)
def test_an_export_gives_each_student_once_and_nobody_else(rows, expected):
    assert split(table(rows).encode(), "a.csv") == expected


def test_a_table_needs_no_header_and_no_name():
    assert split(table([[FIRST], [SECOND]]).encode(), "a.csv") == {"row 1": FIRST, "row 2": SECOND}
    assert split(table([["id", "text"], ["7", FIRST]]).encode(), "-") == {"row 2 (7)": FIRST}


def test_two_columns_of_essays_need_a_choice():
    content = table([["Draft", "Final"], [FIRST, SECOND], [SECOND, FIRST]]).encode()
    (refusal,) = files.split(Input("a.csv", content), Limits())
    assert refusal.content.message.endswith('--column: "Draft", "Final".')
    for column in ("final", "2"):
        assert split(content, "a.csv", column) == {"row 2": SECOND, "row 3": FIRST}
    assert split(content, "a.csv", "Other") == {"": "essay.which_column"}


def test_broken_quoting_is_never_read_as_an_essay():
    unclosed = f'name,essay\nAda,"{PLAIN[0]}\nBo,{PLAIN[2]}\n'
    assert split(unclosed.encode(), "a.csv") == {"": "input.damaged"}
    unquoted = f'name,essay\nAda,"{PLAIN[1]}"\nBo,{PLAIN[0]}\n'
    assert split(unquoted.encode(), "a.csv")["row 3 (Bo)"] == "input.damaged"
