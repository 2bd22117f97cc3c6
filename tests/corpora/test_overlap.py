import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora.overlap import Kind, Link, links, overlapping, sketch
from tests.prose import prose

ESSAY = prose(1, 120)


def overlaps(first, second):
    one_way, other_way = (
        overlapping(sketch([a]), sketch([b]))[0] for a, b in ((first, second), (second, first))
    )
    assert one_way == other_way
    return one_way


def edited(text, every):
    return " ".join("oops" if i % every == 0 else word for i, word in enumerate(text.split()))


@pytest.mark.parametrize(
    ("other", "kind"),
    [
        (ESSAY.upper(), Kind.EXACT),
        (ESSAY.replace(" ", " ,\n"), Kind.EXACT),
        (ESSAY.replace(" ", "’"), Kind.EXACT),
        ("My summer holiday\n" + ESSAY, Kind.NEAR),
        (edited(ESSAY, 12), Kind.NEAR),
        (f"{prose(2, 500)} {ESSAY} {prose(3, 500)}", Kind.CONTAINED),
    ],
    ids=["case", "spacing", "marks", "title", "edits", "inside"],
)
def test_a_changed_copy_is_found(other, kind):
    assert overlaps(ESSAY, other)
    assert [link.kind for link in links(sketch([ESSAY, prose(4, 120), other]))] == [kind]


def test_letters_that_share_a_prompts_phrases_do_not_overlap():
    letters = [
        f"Dear Sir or Madam, I am writing to complain about the musical show. {prose(n, 100)} "
        "I would like to have my money back. I look forward to hearing from you. Yours faithfully"
        for n in range(200)
    ]
    assert links(sketch(letters)) == []


def test_a_short_text_overlaps_itself_under_a_title_but_not_a_text_that_quotes_it():
    short = "Tomorrow I will go to work again, my holiday has gone."
    assert overlaps(short, "Monday " + short)
    assert not overlaps(short, f"{short} {ESSAY}")
    assert not overlaps("Thank you.", ESSAY + " Thank you.")


def test_the_work_on_a_crowd_of_copies_is_linear():
    crowd = sketch(f"{ESSAY} {n // 2}" for n in range(3000))
    assert overlapping(crowd[:1500], crowd[1500:]).all()
    found = links(crowd)
    assert len(found) < 10 * len(crowd)
    assert {row for link in found for row in link[:2]} == set(range(3000))


def test_a_crowd_does_not_hide_a_part_of_its_text():
    part = " ".join(ESSAY.split()[:40])
    test = sketch([*(f"{ESSAY} {n}" for n in range(50)), part])
    assert overlapping(sketch([f"{part} {prose(5, 300)}"]), test)[0]


def test_links_name_the_smaller_text_first():
    assert links(sketch([ESSAY + prose(2, 300), ESSAY])) == [Link(1, 0, Kind.CONTAINED)]


def test_planted_copies_are_found_across_batches():
    texts = [prose(n, 400) for n in range(700)]
    planted = random.Random(0).sample(range(700), 30)
    found = overlapping(sketch(texts), sketch(edited(texts[n], 25) for n in planted))
    assert np.flatnonzero(found).tolist() == sorted(planted)


@given(st.lists(st.text(max_size=80), max_size=8), st.data())
def test_slicing_sketches_equals_sketching_the_slice(texts, data):
    rows = data.draw(st.lists(st.sampled_from(range(len(texts))))) if texts else []
    sliced, fresh = sketch(texts)[rows], sketch(texts[row] for row in rows)
    for field in ("wholes", "sizes", "shingles"):
        assert np.array_equal(getattr(sliced, field), getattr(fresh, field))
    assert overlapping(sliced, sketch(texts)).all()
    assert not overlapping(sliced, sketch([])).any()
