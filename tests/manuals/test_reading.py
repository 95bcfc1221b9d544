import unicodedata
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tagtalk.domain.errors import UnreadableFile
from tagtalk.domain.manuals import Block
from tagtalk.manuals import files
from tagtalk.manuals.formats import html, markdown, text
from tagtalk.manuals.formats.outline import sections_of
from tagtalk.manuals.passages import entries
from tests.manuals.samples import ENGLISH, KOREAN, pdf


@pytest.fixture
def read(tmp_path):
    def written_and_read(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return files.read_manual(tmp_path / name, lambda share: None)

    return written_and_read


def by_heading(found):
    return {" / ".join(section.headings): section.blocks for section in found[0][0].sections}


def test_markdown_keeps_tables_steps_and_code_and_drops_its_contents(read):
    sections = by_heading(read("pump.md", ENGLISH))
    assert [name.split(" / ")[1] for name in sections] == [
        "Ratings",
        "Greasing the bearings",
        "Replacing the seal",
        "Alarms",
    ]
    ratings, _, seal, alarms = sections.values()
    assert ratings[:2] == [Block("header", "Item\tValue"), Block("row", "Rated flow\t120 m³/h")]
    assert seal[1] == Block("item", "2. Drain the casing.")
    assert alarms[1] == Block("code", ENGLISH.split("```\n")[1].strip())


def test_a_site_generators_markdown(read):
    page = '---\ntitle: "Rollup"\nweight: 3\n---\n{{< tabs >}}\n## Use {#use}\nRun ping <host>.'
    assert by_heading(read("a.md", page)) == {
        "Rollup / Use": [Block("paragraph", "Run ping <host>.")]
    }


def test_html_loses_its_furniture_and_keeps_its_meaning(read):
    page = """<title>Fan</title><nav>Home</nav><div class="sidebar">Menu</div><h2>Fan</h2>
    <script>alert(1)</script><h2>Limits<a class="headerlink" href="#l">¶</a></h2>
    <p>At most 10<sup>3</sup> starts<p>See <a href="b.html">the drawing</a> for the sizes.
    <ul><li><a href="c.html">Next chapter</a></ul><ol start=4><li>Stop<li><p>Lock</ol>
    <dl><dt>trip<dd>A stop.</dl><footer>Copyright</footer>"""
    assert by_heading(read("fan.html", page)) == {
        "Fan / Limits": [
            Block("paragraph", "At most 10^3 starts"),
            Block("paragraph", "See the drawing for the sizes."),
            Block("item", "4. Stop"),
            Block("item", "5. Lock"),
            Block("term", "trip"),
            Block("paragraph", "A stop."),
        ]
    }


@pytest.mark.parametrize(
    "content",
    [
        KOREAN.encode("cp949"),
        KOREAN.replace("\n", "\r\n").encode("utf-16"),
        KOREAN.replace(" ", "\xa0").replace("축을", "\x1b[32m축을\x1b[0m").encode("utf-8-sig"),
        unicodedata.normalize("NFD", KOREAN).encode(),
    ],
)
def test_korean_text_in_any_encoding(read, content):
    sections = by_heading(read("압축기.txt", content))
    assert len(sections) == 3
    assert sections["압축기 운전 설명서 / 1.3 정렬"] == [
        Block("paragraph", "축을 손으로 돌려 걸림이 없는지 봅니다.")
    ]


def test_html_in_the_encoding_that_it_declares(read):
    page = '<meta charset="iso-8859-2"><p>Łożysko'.encode("iso-8859-2")
    assert by_heading(read("a.html", page)) == {"": [Block("paragraph", "Łożysko")]}


def test_text_tells_steps_from_headings(read):
    page = "Starting .......... 3\n\n2 Starting\n\n1. Open\n2. Press\n\n    go -a\n\n      go -b\n"
    assert by_heading(read("a.txt", page)) == {
        "2 Starting": [
            Block("item", "1. Open"),
            Block("item", "2. Press"),
            Block("code", "go -a\n\n  go -b"),
        ]
    }


def test_a_pdf_gives_pages_and_whole_listings_without_its_running_lines(read):
    def page(number, *lines):
        return [("Helvetica", 8, 760, "ACME fans"), *lines, ("Helvetica", 8, 30, f"Page {number}")]

    opening = "The belt is tensioned by hand with the guard off, and it should then"
    documents, notes = read(
        "fan.pdf",
        pdf(
            page(7, ("Helvetica", 16, 700, "Belt"), ("Helvetica", 10, 680, opening),
                 ("Helvetica", 10, 668, "give 12 mm."), ("Courier", 10, 60, "fan stop")),
            page(8, ("Courier", 10, 700, "fan start"), ("Helvetica", 10, 650, "Refit the guard.")),
            page(9, ("Helvetica", 16, 700, "Motor"), ("Helvetica", 10, 680, "It weighs 40 kg.")),
            [],
        ),
    )  # fmt: skip
    assert [(s.page, s.headings, [b.text for b in s.blocks]) for s in documents[0].sections] == [
        (1, ["Belt"], [f"{opening} give 12 mm.", "fan stop\nfan start"]),
        (2, ["Belt"], ["Refit the guard."]),
        (3, ["Motor"], ["It weighs 40 kg."]),
    ]
    assert notes == ["fan.pdf: pages with pictures and no text cannot be searched (4)."]


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("scan.pdf", pdf([], []), "scanned.*OCR"),
        ("cut.pdf", b"%PDF-1.4 and no more", "damaged"),
        ("pump.docx", b"PK", "Save it as a PDF"),
        ("empty.md", b"", "no text"),
        ("photo.txt", bytes(range(256)) * 9, "not text"),
        ("cut.zip", b"PK\x03\x04", "cannot be unpacked"),
        ("deep.html", b"<div>" * 100_000, "nested"),
        ("long.txt", b"a" * 20_000_001, "larger than 20 MB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_says_why(read, name, content, why):
    with pytest.raises(UnreadableFile, match=f"Cannot add {name}.*{why}"):
        read(name, content)


def test_an_archive_is_read_within_its_limit_and_one_bad_file_spoils_nothing(tmp_path, monkeypatch):
    with zipfile.ZipFile(tmp_path / "all.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("설비/pump.md", ENGLISH)
        archive.writestr("scan.pdf", pdf([]))
        archive.writestr("__MACOSX/._pump.md", "noise")
        archive.writestr("logo.png", "noise")
    documents, notes = files.read_manual(tmp_path / "all.zip", lambda share: None)
    assert [document.path for document in documents] == ["설비/pump.md"]
    assert [note.split(". ")[0] for note in notes] == ["scan.pdf was left out"]
    monkeypatch.setattr(files, "MOST_UNPACKED_BYTES", 100)
    with pytest.raises(UnreadableFile, match="unpacks to more"):
        files.read_manual(tmp_path / "all.zip", lambda share: None)


FRAGMENTS = [
    "<p>", "</p>", "<h2>", "</h2>", "<table><tr><td>", "<th>", "</table>", "<li>", "<ol>", "<pre>",
    "<dt>", "<br>", "<hr>", "<a href=x>", "\n", "\n\n", "    ", "# ", "```", "---", "===", "1. ",
    "1.2 Oil", "다. ", "- ", "word", "밸브", "\t", "\0", "&amp;", "[x]", "\x0c", "\u2028",
]  # fmt: skip


@settings(max_examples=150)
@given(st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join))
def test_any_markup_gives_sections_whose_passages_hold_each_block_once(source):
    for reader in (html, markdown, text):
        _, sections = sections_of(reader.pieces(source), "file")
        assert len({section.anchor for section in sections}) == len(sections)
        for section in sections:
            held = [n for e in entries(section) for n in range(e.first_block, e.last_block + 1)]
            assert held == list(range(len(section.blocks)))
            assert all(block.text.strip() for block in section.blocks)
