import os
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from engram_store.errors import UnreadableError
from engram_store.model.decoding import decode_text
from engram_store.sources.notes import files as notes
from engram_store.sources.notes import pdf
from engram_store.sources.notes.files import GENERATED_MARK, is_generated, is_note, read_note
from engram_store.sources.notes.markdown import outline

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]


def names(**values):
    return DictionaryObject({NameObject(f"/{key}"): NameObject(f"/{value}") for key, value in values.items()})


def write_pdf(path, pages, title="", password=None):
    writer = PdfWriter()
    fonts = DictionaryObject({NameObject("/F1"): names(Type="Font", Subtype="Type1", BaseFont="Helvetica")})
    for words in pages:
        page = writer.add_blank_page(300, 300)
        page[NameObject("/Resources")] = DictionaryObject({NameObject("/Font"): fonts})
        content = DecodedStreamObject()
        content.set_data(f"BT /F1 12 Tf 20 200 Td ({words}) Tj ET".encode())
        page.replace_contents(content)
    writer.add_metadata({"/Title": title})
    if password is not None:
        writer.encrypt(password, "owner")
    writer.write(path)
    return path


def test_notes_are_known_by_name_in_any_case():
    assert all(map(is_note, ["a.md", "dir/A.MD", "b.Markdown", "c.txt", "d.PDF", "e.rst"]))
    assert not any(map(is_note, ["a.jsonl", "md", "dir/._a.md", ".#a.md", "a.md.bak"]))


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", *WIDE])
def test_every_way_of_saving_reads_the_same(encoding, newline):
    text = "# Café\n\nA “naïve” plan – €5.\n"
    assert decode_text(text.replace("\n", newline).encode(encoding)) == text


@pytest.mark.parametrize("encoding", WIDE)
@pytest.mark.parametrize("text", ["Привет, мир\n", "一つの計画です。\n次の行\n", "plan it\n"])
def test_wide_encodings_are_recognised_in_any_script(text, encoding):
    assert decode_text(text.encode(encoding)) == text


def test_a_file_that_mixes_two_encodings_keeps_both():
    assert decode_text("naïve ".encode() + "café".encode("cp1252")) == "naïve café"
    assert decode_text("It’s — naïve. ".encode() * 40 + b"caf\xe9 ok") == "It’s — naïve. " * 40 + "café ok"


LEGACY = {
    "Мы выбрали простую базу для очереди.": ["cp1251", "koi8-r"],
    "Це нотатка про чергу завдань і її базу.": ["cp1251", "koi8-u"],
    "来週は請求書の丸め処理について話します。": ["shift_jis", "euc-jp"],
    "我们决定把任务队列放在数据库里。": ["gbk"],
    "我們決定把任務佇列放在資料庫裡。": ["big5"],
    "작업 대기열은 데이터베이스에 둡니다.": ["cp949"],
    "Αυτή είναι μια σημείωση για την ουρά.": ["cp1253"],
    "זוהי הערה על תור המשימות ומסד הנתונים": ["cp1255"],
    "Zażółć gęślą jaźń, to jest notatka o kolejce zadań.": ["cp1250"],
    "Bu not, iş kuyruğu hakkındadır. Değişiklik yarın.": ["cp1254"],
    "naïve": ["cp1252"],
    "It’s £5 – “cheap”…": ["cp1252"],
    "Очередь": ["cp1251", "koi8-r"],
    "A naïve résumé, a naïve café, a naïve façade – “déjà vu”.": ["cp1252"],
    "Le problème a été réglé très tôt, après la fête où il était déjà.": ["cp1252"],
    "El niño añadió mañana más café, ¿por qué?": ["cp1252"],
    "Blåbær på Læsø, også søndag.": ["cp1252"],
    "Não há ação nem opções, então você vê.": ["cp1252"],
    "Größe ändern, über Türen und Bäume.": ["cp1252"],
}


@pytest.mark.parametrize(("text", "encoding"), [(text, each) for text in LEGACY for each in LEGACY[text]])
def test_legacy_encodings_are_recognised(text, encoding):
    assert decode_text(f"# {text}\n".encode(encoding)) == f"# {text}\n"


def test_an_accent_far_into_a_file_is_read():
    text = "plain words\n" * 30_000 + "Le déploiement a été repoussé.\n"
    assert decode_text(text.encode()) == decode_text(text.encode("cp1252")) == text


def test_backups_of_note_tools_are_no_notes():
    assert not any(map(is_note, ["v/logseq/bak/pages/A/1.md", "logseq/version-files/a.md", "#recycle/a.md"]))
    assert all(map(is_note, ["logseq/pages/bak.md", "v/bak/a.md"]))


@pytest.mark.parametrize(
    ("left", "unmounted"),
    [
        (".DS_Store", True),
        ("Thumbs.db", True),
        (".Trashes/a.md", True),
        ("sub/._a.md", True),
        ("a.png", False),
        (".git/HEAD", False),
        ("sub/a.md", False),
    ],
)
def test_litter_does_not_make_a_folder_look_mounted(tmp_path, left, unmounted):
    (tmp_path / left).parent.mkdir(exist_ok=True)
    (tmp_path / left).write_text("x")
    assert notes.looks_unmounted(tmp_path) == unmounted


@given(st.binary())
def test_any_bytes_decode_to_storable_text(raw):
    with suppress(UnreadableError):
        assert b"\r" not in decode_text(raw).encode()


@pytest.mark.parametrize("raw", [b"keep this\n" + bytes(500), b"keep\0 this\n"])
def test_nuls_left_by_a_crash_do_not_make_a_note_binary(tmp_path, raw):
    (tmp_path / "a.md").write_bytes(raw)
    assert read_note(tmp_path / "a.md") == "keep this\n"


def test_each_refusal_names_its_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(notes, "MAX_TEXT_BYTES", 5_000)
    (tmp_path / "image.md").write_bytes(bytes(range(256)) * 4)
    (tmp_path / "huge.md").write_bytes(b"a" * 5_001)
    (tmp_path / "folder.md").mkdir()
    (tmp_path / "fake.pdf").write_bytes(b"%PDF-1.4 and no more")
    write_pdf(tmp_path / "scan.pdf", [""])
    write_pdf(tmp_path / "locked.pdf", ["hidden"], password="sesame")
    causes = {
        "image.md": "binary",
        "huge.md": "over the limit",
        "folder.md": "not a regular file",
        "gone.md": "cannot be read",
        "fake.pdf": "damaged",
        "scan.pdf": "scan",
        "locked.pdf": "encrypted",
    }
    for name, cause in causes.items():
        with pytest.raises(UnreadableError, match=cause):
            read_note(tmp_path / name)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_is_refused_without_waiting_for_a_writer(tmp_path):
    os.mkfifo(tmp_path / "pipe.md")
    with pytest.raises(UnreadableError, match="not a regular file"):
        read_note(tmp_path / "pipe.md")


def test_a_pdf_has_its_title_and_a_section_a_page(tmp_path):
    text = read_note(write_pdf(tmp_path / "a.pdf", ["Prune in March", "", "# of trees"], title="Orchard"))
    note = outline(text, "a.pdf")
    assert (note.title, note.summary) == ("Orchard", "Prune in March")
    assert [(s.headings[-1], text[s.start : s.end]) for s in note.sections] == [
        ("Page 1", "Prune in March"),
        ("Page 3", "# of trees"),
    ]


def test_a_pdf_with_only_an_owner_password_and_no_real_title_is_read(tmp_path):
    text = read_note(write_pdf(tmp_path / "lease.pdf", ["Ten years"], title="Untitled", password=""))
    assert outline(text, "lease.pdf").title == "lease"


@pytest.mark.parametrize("limit", ["MAX_PAGES", "MAX_CHARACTERS", "MAX_CPU_SECONDS"])
def test_work_on_a_pdf_is_bounded(tmp_path, monkeypatch, limit):
    monkeypatch.setattr(pdf, limit, -1)
    with pytest.raises(UnreadableError, match="split it"):
        read_note(write_pdf(tmp_path / "a.pdf", ["words"]))


def test_only_front_matter_marks_a_page_as_generated():
    assert is_generated(f"---\ntitle: A\n{GENERATED_MARK}\n---\nBody")
    assert is_generated('---\ngenerator: "engram"\n---\n')
    assert not is_generated(f"Pages carry this line:\n{GENERATED_MARK}\n")
    assert not is_generated("---\ngenerator: hugo\n---\n")
