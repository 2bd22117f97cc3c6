import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from nlitool.features.blocks import FIRST_RARE, Block
from nlitool.features.findings import Occurrences
from nlitool.features.keys import SEED, offsets_of

KEYS = np.arange(1, 4 * FIRST_RARE + 2, dtype=np.uint64) * SEED
EDGES = [0, *(n * FIRST_RARE + step for n in (1, 2, 4) for step in (-1, 0))]
TEXT = st.lists(st.sampled_from(EDGES) | st.integers(0, len(KEYS) - 1), max_size=8)


@given(st.lists(st.lists(TEXT, max_size=4), max_size=3), st.randoms())
def test_a_block_gives_back_each_texts_columns_and_values_in_any_order(batches, random):
    block, texts = Block(), []
    for batch in [[list(range(len(KEYS)))], *batches]:
        columns = np.array([column for text in batch for column in text], np.int64)
        offsets = offsets_of([len(text) for text in batch])
        block.add(Occurrences(KEYS[columns], offsets, (columns / 2).astype(np.float32)))
        texts += batch
    assert np.array_equal(block.finish(), KEYS)
    rows = np.array(random.choices(range(len(texts)), k=5))
    wanted = np.array([column for row in rows for column in texts[row]], np.int32)
    assert block.sizes(rows).tolist() == [len(texts[row]) for row in rows]
    columns, values = np.empty_like(wanted), np.empty(len(wanted), np.float32)
    block.unpack(rows, 7, columns, values)
    assert np.array_equal(columns, wanted + 7)
    assert np.array_equal(values, wanted / 2)
