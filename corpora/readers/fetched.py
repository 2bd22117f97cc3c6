"""Cards of the corpora that are fetched or made, not imported."""

from corpora.document import Basis
from corpora.readers import naist
from corpora.readers.reading import Card, Download

BROOKE_HIRST_2013 = (
    "Brooke and Hirst (2013). Using Other Learner Corpora in the 2013 NLI Shared Task. BEA 8. "
    "https://aclanthology.org/W13-1725"
)

CARDS = [
    Card(
        name="lang8",
        title="Lang-8 journal entries",
        contents="Entries by learners of English, with the native language from their profile.",
        licence="The writers keep their copyright. Share the manifest, not the texts.",
        citation=BROOKE_HIRST_2013,
        access="nlitool fetch lang8, with --from FOLDER for saved pages",
        family="lang8",
        tried=True,
    ),
    Card(
        name="news",
        title="Indian news in English",
        contents="Articles of regional newspapers, labelled with the language of the region.",
        licence="The publishers keep their copyright. Share the manifest, not the texts.",
        citation=BROOKE_HIRST_2013,
        access="nlitool discover news, then nlitool fetch news",
        family="news",
        basis=Basis.PUBLICATION,
    ),
    Card(
        name="tweets",
        title="Geolocated tweets",
        contents="English posts, labelled with the language of the place they were sent from.",
        licence="X's developer terms apply. Share post IDs, not the texts.",
        citation=BROOKE_HIRST_2013,
        access="nlitool fetch tweets, with an X API token",
        family="tweets",
        basis=Basis.REGION,
    ),
    Card(
        name="translation",
        title="Machine translations into English",
        contents="Texts translated by machine, labelled with the language of the original.",
        licence="That of the original texts, and the terms of the translator used.",
        citation=BROOKE_HIRST_2013,
        access="nlitool translate",
        basis=Basis.TRANSLATION,
    ),
]

FETCHED = {card.name: card for card in CARDS}

URL_LISTS = [
    Card(
        name="lang8-urls",
        title="Brooke and Hirst's list of Lang-8 entries",
        contents="The addresses of the entries in their Lang-8 corpus, for `fetch lang8`.",
        licence="Addresses only. The entries' writers keep their copyright.",
        citation=BROOKE_HIRST_2013,
        access="nlitool get lang8-urls",
        download=Download("http://www.cs.toronto.edu/~jbrooke/Lang8.zip", "Lang8.zip"),
    ),
    Card(
        name="naist-urls",
        title="NAIST's list of Lang-8 entries",
        contents="The addresses of 334,379 entries in all languages, for `fetch lang8`.",
        licence=naist.CARD.licence,
        citation=naist.CARD.citation,
        access="nlitool get naist-urls. Its address is not confirmed: if it fails, give --url the "
        "link at https://sites.google.com/site/naistlang8corpora/",
        download=Download(
            "http://cl.naist.jp/nldata/lang-8/lang-8-url-201012.txt", "lang-8-url-201012.txt"
        ),
    ),
]
