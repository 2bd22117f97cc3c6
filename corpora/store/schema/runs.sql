CREATE TABLE runs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    key TEXT NOT NULL UNIQUE,  -- a hash of the signature and of the very texts in each fold
    made TEXT NOT NULL DEFAULT CURRENT_TIMESTAMP,
    score TEXT NOT NULL,       -- JSON: corpora, recipe, protocol, signature
    predictions TEXT NOT NULL  -- JSON: ids, true and predicted L1s; no text and no pseudonym
);
