from corpora.readers.reading import Card as Card
