from corpora.files.destination import replacing as replacing
