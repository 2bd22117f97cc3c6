import html

import pytest
from bs4 import BeautifulSoup
from hypothesis import given
from hypothesis import strategies as st

from corpora.manifest import Row
from corpora.outcome import Page
from scrapers.extract.lang8 import LANG8
from tests.scrapers.lang8_pages import LOGIN, NOTICE, page, text, url


def read(body, l1=None):
    return LANG8.read(Page(url(1), body, "files"), Row(url(1), l1, id="1"))


def test_an_entry_has_the_learners_words_and_no_others():
    words = "<font onmouseover='emph_wt(this,\"I\")'>I</font> like<br/>the <a href='/x'>sea</a>"
    foreign = "<script>x()</script><div class='correction_box'><div>I love</div></div>"
    entry = read(page(1, f"{words}{foreign}<p>and you &lt;3</p>id='author_box'")).document
    assert entry.text == "I like\nthe sea\nand you <3\nid='author_box'"
    assert (entry.l1, entry.date, entry.flags) == ("Spanish", "2010-12-08T07:01+09:00", ())
    assert entry.metadata == {"title": "Walk & talk", "language": "English"}


def test_a_page_that_a_browser_saved_again_reads_the_same():
    saved = BeautifulSoup(page(1), "lxml").encode()
    assert read(saved).document == read(page(1)).document


def test_the_pages_l1_wins_and_the_manifests_stands_in():
    assert read(page(1), "Korean").document.l1 == "Spanish"
    assert read(page(1, l1=[]), "Korean").document.l1 == "Korean"
    assert read(page(1, l1=["Traditional Chinese"])).document.l1_label == "Traditional Chinese"
    assert read(page(1, l1=["Korean", "Japanese"])).document.flags == ("several_l1s",)


def test_in_other_markup_an_l1_is_taken_only_if_it_can_be_nobody_elses():
    older = page(1).replace(b"'author_box'", b"'side'").replace(b"journal_date", b"entry_time")
    assert read(older).document == read(page(1)).document
    commented = older.replace(b"</body>", b"<li class='speaking'>English</li></body>")
    assert read(commented).document.l1 is None


def test_the_text_decides_the_language_not_what_the_page_declares():
    assert read(page(1, language="Japanese")).document.flags == ()
    assert read(page(1, "今日は晴れです。")).document.flags == ("not_english",)


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        (LOGIN, "login"),
        (NOTICE, "no_entry"),
        (b"\x89PNG\0\xff", "no_entry"),
        (page(1, " <br/> "), "empty"),
        (page(2), "other_page"),
    ],
)
def test_what_is_no_entry_is_rejected_with_its_reason(body, reason):
    assert (read(body).document, read(body).reason) == (None, reason)


def test_a_page_cut_anywhere_gives_the_whole_entry_or_none():
    whole = page(1)
    found = (read(whole[:end]).document for end in range(0, len(whole), 3))
    assert {(entry.text, entry.l1) for entry in found if entry} == {(text(1), "Spanish")}


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]) | st.just(" "), min_size=1)
MARKUP = st.sampled_from(["{}", "{}<br/>", "<font a='b'>{}</font> ", "<a href='/x'>{}</a>"])


@given(st.lists(st.tuples(MARKUP, WORDS), max_size=12))
def test_the_quick_reading_agrees_with_parsing_the_whole_page(pieces):
    body = page(1, "I " + "".join(tag.format(html.escape(words, False)) for tag, words in pieces))
    entry = BeautifulSoup(body, "lxml", from_encoding="utf-8").find(id="body_show_ori")
    for line_break in entry("br"):
        line_break.replace_with("\n")
    assert read(body).document.text.split() == entry.get_text().split()
