from collections import Counter, defaultdict

from hypothesis import given
from hypothesis import strategies as st

from corpora.sampling import balance, cap, join_short, writer_folds

l1_lists = st.lists(st.sampled_from("abc"), max_size=40)
seeds = st.integers(0, 99)


@given(l1_lists, st.integers(0, 9), seeds)
def test_cap_keeps_as_many_as_it_may(l1s, most, seed):
    kept = cap(l1s, most, seed)
    assert kept == sorted(set(kept))
    assert Counter(l1s[i] for i in kept) == +Counter(
        {l1: min(count, most) for l1, count in Counter(l1s).items()}
    )


@given(l1_lists, seeds)
def test_balance_matches_the_rarest_l1(l1s, seed):
    kept = Counter(l1s[i] for i in balance(l1s, seed))
    assert kept == dict.fromkeys(l1s, min(Counter(l1s).values(), default=0))


@given(st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 30))), st.integers(0, 40), seeds)
def test_joining_loses_nothing_and_reaches_the_minimum(texts, minimum, seed):
    keys, tokens = [key for key, _ in texts], [count for _, count in texts]
    groups = join_short(keys, tokens, minimum, seed)
    assert sorted(i for group in groups for i in group) == list(range(len(texts)))
    for group in groups:
        (key,) = {keys[i] for i in group}
        assert sum(tokens[i] for i in group) >= minimum or len(group) == keys.count(key)
        if len(group) > 1 and max(tokens[i] for i in group) >= minimum:
            assert sum(n for k, n in texts if k == key and n < minimum) < minimum


@given(st.lists(st.tuples(st.sampled_from("abc"), st.none() | st.integers(0, 5))), seeds)
def test_a_writer_is_in_one_part(texts, seed):
    l1s, authors = [l1 for l1, _ in texts], [author for _, author in texts]
    parts = defaultdict(set)
    for author, part in zip(authors, writer_folds(l1s, authors, [3, 0, 1], seed), strict=True):
        parts[author].add(part)
    assert all(len(own) == 1 for author, own in parts.items() if author is not None)
    assert all(own <= {0, 2} for own in parts.values())


def test_each_l1_is_divided_by_the_shares():
    authors = [n if n % 3 else None for n in range(1, 30) for _ in range(n % 7)]
    authors += [None] * (200 - len(authors))
    l1s = ["a"] * 200 + ["b"] * 50
    parts = writer_folds(l1s, authors + [None] * 50, [80, 10, 10], 1)
    assert sorted(Counter(zip(l1s, parts, strict=True)).values()) == [5, 5, 20, 20, 40, 160]


def test_choices_are_frozen_for_a_seed():
    """Published splits rest on these."""
    l1s = list("aabbbabbab")
    assert balance(l1s, 0) == [0, 1, 2, 5, 6, 7, 8, 9]
    assert len({tuple(balance(l1s, seed)) for seed in range(5)}) > 1
    assert join_short(l1s, [5] * 10, 10, 0) == [[0, 1], [2, 6], [3, 4], [5, 8], [7, 9]]
    assert writer_folds(l1s, [None] * 10, [1, 1], 0) == [0, 0, 0, 1, 1, 1, 0, 1, 1, 0]
