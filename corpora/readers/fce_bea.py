"""The FCE answers as the BEA-2019 shared task released them. Each answer is a document."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace

from corpora.document import Document
from corpora.errors import NliError
from corpora.readers import fce
from corpora.readers.columns import rows_with
from corpora.readers.reading import Download, Reading

CARD = replace(
    fce.CARD,
    name="fce-bea",
    title="CLC FCE, BEA-2019 release",
    contents="2,469 exam answers with train, dev and test splits: the texts of fce again.",
    access="nlitool get fce-bea",
    layout="fce.train.json, fce.dev.json and fce.test.json.",
    published=(2469,),
    download=Download(
        "https://www.cl.cam.ac.uk/research/nl/bea2019st/data/fce_v2.1.bea19.tar.gz",
        "fce_v2.1.bea19.tar.gz",
    ),
)


def read(reading: Reading) -> Iterator[Document]:
    for member in reading.files(r".*\.jsonl?"):
        split = re.search(r"(train|dev|test)$", member.stem.lower())
        for row in rows_with(member, "text", "id", "q", "l1"):
            about = {key: row[key] for key in ("age", "script_s", "answer_s") if row.get(key)}
            text, errors = fce.cleaned(row["text"], _errors(row.get("edits", ""), member.place))
            yield reading.document(
                f"{row['id'].replace('*', '_')}/{row['q']}",
                text,
                row["l1"],
                row["id"],
                prompt=f"{fce.exam_of(row['id'])}/{row['q']}",
                split=split and split[0],
                proficiency=fce.whole_score(row.get("script_s", "")),
                metadata=about | {"errors": errors},
            )


def _errors(edits: str, place: str) -> list[fce.Error]:
    """The release lists the edits of each annotator, and has only one annotator."""
    try:
        _, listed = (json.loads(edits or "[]") or [(0, [])])[0]
        return [[int(start), int(end), kind, correction] for start, end, correction, kind in listed]
    except (LookupError, TypeError, ValueError) as error:
        raise NliError(
            f"{place} has edits that cannot be read: {edits[:60]}. Use the file as it was released."
        ) from error
