-- One row for each row of the manifests that a corpus was fetched from.
CREATE TABLE outcomes (
    number INTEGER PRIMARY KEY,
    corpus TEXT NOT NULL REFERENCES corpora (name),
    id TEXT NOT NULL,  -- the document's id
    address TEXT NOT NULL,
    outcome TEXT NOT NULL DEFAULT 'pending',
    reason TEXT,
    l1 TEXT,  -- the document's, else the manifest's
    source TEXT,
    capture TEXT,
    record TEXT,
    extractor TEXT,
    answers TEXT NOT NULL DEFAULT '{}',  -- until it is stored: {source: [outcome, reason]}
    listed_l1 TEXT,  -- from here on, what the manifest says
    listed_capture TEXT,
    listed_hash TEXT,
    listed_source TEXT,
    listed_record TEXT,
    listed_extra TEXT,
    UNIQUE (corpus, id)
);

CREATE INDEX outcomes_tally ON outcomes (corpus, outcome, reason, l1);

CREATE TABLE pages (
    corpus TEXT NOT NULL,
    id TEXT NOT NULL,
    author TEXT,  -- only where the page gave no document
    url TEXT NOT NULL,
    source TEXT NOT NULL,
    capture TEXT,
    record TEXT,
    content_type TEXT,
    body BLOB NOT NULL,  -- Zstandard, with the corpus's site_markup as a raw dictionary
    UNIQUE (corpus, id)
);

CREATE INDEX pages_of_author ON pages (author) WHERE author IS NOT NULL;

-- What most pages of a corpus have in common. It is written once, and never changes.
CREATE TABLE site_markup (
    corpus TEXT PRIMARY KEY,
    body BLOB NOT NULL
);

CREATE TRIGGER markup_goes_with_corpus AFTER DELETE ON corpora BEGIN
    DELETE FROM site_markup WHERE corpus = old.name;
END;

-- Corpora that have had documents written since their duplicates were last flagged.
CREATE TABLE unsettled (
    corpus TEXT PRIMARY KEY
) WITHOUT ROWID;
