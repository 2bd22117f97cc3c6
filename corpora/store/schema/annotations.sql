CREATE TABLE annotations (
    text_key TEXT NOT NULL,     -- of the exact text that was parsed
    parser TEXT NOT NULL,       -- the model, spaCy and the packing, with their versions
    depth INTEGER NOT NULL,     -- 1 tokens, 2 also tags, 3 also dependencies and lemmas
    source_hash TEXT NOT NULL,  -- the text_hash of the document that the text was made from
    packed BLOB NOT NULL,
    UNIQUE (text_key, parser)
);
