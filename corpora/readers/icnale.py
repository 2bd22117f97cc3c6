"""The Written Essays of the International Corpus Network of Asian Learners of English."""

from collections.abc import Iterator

from corpora.document import Basis, Document, Flag
from corpora.files.text import read_text
from corpora.readers.reading import Card, Reading

CARD = Card(
    name="icnale",
    title="ICNALE Written Essays",
    contents="5,600 essays on two topics by 2,800 writers of ten Asian regions and native ones.",
    licence="Free after registration; no redistribution.",
    citation="Ishikawa (2023). The ICNALE Guide. Routledge.",
    access="Register at http://language.sakura.ne.jp/icnale/download.html for the zip's password",
    layout="texts such as WE_CHN_PTJ0_001_B1_1.txt.",
    family="icnale",
    basis=Basis.REGION,
    published=(5600,),
)

REGIONS = {
    **{"CHN": "zho", "TWN": "zho", "HKG": "yue", "IDN": "ind", "JPN": "jpn", "KOR": "kor"},
    **{"PAK": "urd", "PHL": "fil", "THA": "tha", "ENS": "eng"},
}
MULTILINGUAL = {"PHL", "SIN"}


def read(reading: Reading) -> Iterator[Document]:
    found = reading.files(r"WE?_[a-z]{3}_[a-z]{3}0?_\d{3}_[a-z][a-z\d]_\d\.txt")
    plain = [m for m in found if not any("tagged" in f.lower() for f in m.folders[-3:])]
    essays = {member.stem.upper().partition("_")[2]: member for member in plain}
    reading.skip("copies and other files", len(reading.members) - len(essays))
    for name, member in essays.items():
        region, topic, number, level = name.split("_", 3)
        yield reading.document(
            name,
            read_text(member),
            region,
            f"{region}_{number}",
            l1=REGIONS.get(region, ""),
            prompt=topic,
            proficiency=None if level.startswith("XX") else level,
            flags=(Flag.SEVERAL_L1S.value,) if region in MULTILINGUAL else (),
        )
