-- Pages and outcomes follow what is removed.
CREATE TRIGGER page_goes_with_document AFTER DELETE ON documents BEGIN
    DELETE FROM pages WHERE corpus = old.corpus AND id = old.id;
    UPDATE outcomes SET outcome = 'rejected', reason = 'removed', capture = NULL, record = NULL
    WHERE corpus = old.corpus AND id = old.id;
END;

CREATE TRIGGER pages_go_with_writer AFTER INSERT ON removed_writers BEGIN
    DELETE FROM pages WHERE author = new.author;
END;

CREATE TRIGGER outcomes_go_with_corpus AFTER DELETE ON corpora BEGIN
    DELETE FROM pages WHERE corpus = old.name;
    DELETE FROM outcomes WHERE corpus = old.name;
    DELETE FROM unsettled WHERE corpus = old.name;
END;
