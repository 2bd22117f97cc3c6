-- What must not come back with a later fetch, import or merge.
CREATE TABLE removed_writers (
    author TEXT PRIMARY KEY
) WITHOUT ROWID;

CREATE TABLE removed_documents (
    corpus TEXT NOT NULL,
    id TEXT NOT NULL,
    PRIMARY KEY (corpus, id)
) WITHOUT ROWID;
