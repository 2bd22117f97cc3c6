"""The NAIST Lang-8 Learner Corpora in their raw format."""

from collections.abc import Iterator

from corpora.document import Document, Flag
from corpora.errors import NliError
from corpora.files.records import read_json_lines
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="naist",
    title="NAIST Lang-8 Learner Corpora",
    contents="237,843 entries by learners of English, of 580,549. The second id of an entry is "
    "taken for its writer, which is not confirmed.",
    licence="Research and teaching only.",
    citation="Mizumoto, Komachi, Nagata and Matsumoto (2011). Mining Revision Log of Language "
    "Learning SNS for Automated Japanese Error Correction of Second Language Learners. IJCNLP.",
    access="Fill in the form at https://sites.google.com/site/naistlang8corpora/",
    layout="a .dat file with a JSON array on each line.",
    family="lang8",
    published=(237843,),
)


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.given_or(r".*\.dat"):
        for line, entry in read_json_lines(member, newline="\n"):
            match entry:
                case [id, writer, str(learning), str(native), list(sentences), *_]:
                    pass
                case _:
                    raise NliError(
                        f"{member.place}, line {line}: expected two ids, two languages and a "
                        "list of sentences. Use the raw format, not the English-only corpus."
                    )
            if reading.language not in learning:
                reading.skip("entries by learners of other languages")
                continue
            first, several, _ = native.partition(",")
            text = "\n".join(map(str, sentences))
            flags = (Flag.SEVERAL_L1S.value,) if several else ()
            yield reading.document(str(id), text, native, str(writer), l1=first, flags=flags)
