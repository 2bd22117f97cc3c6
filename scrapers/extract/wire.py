"""Telling wire copy, which says nothing of the paper's own writers, by its byline and credits."""

import re

AGENCY = (
    "(PTI|IANS|ANI|UNI|AFP|AP|DPA|Reuters|REUTERS|Bloomberg|Xinhua|Press Trust of India"
    "|Indo[- ]Asian News Service|Asian News International|United News of India"
    "|Associated Press|Agence France[- ]Presse|New York Times|Washington Post"
    "|PR ?Newswire|Business Wire|NewsVoir|[Aa]gencies|AGENCIES)"
)
# "AP" is also Andhra Pradesh, as in "AP Bureau" and "Kurnool (AP):", and "Ani" is a first name.
STATE = r"(?!AP [A-Z][a-z]|AP\)(?! ?[—–-]))"
BYLINE = re.compile(rf"\b{STATE}{AGENCY}\b|^(?i:(pti|ians|ani|afp|agency))$")
DATELINE = re.compile(rf".{{0,60}}?\({STATE}{AGENCY}\)")
CLOSING_CREDITS = [
    re.compile(rf"(?i:inputs? (?:from|by) (?:the )?(?:news )?(?:agency )?){STATE}{AGENCY}\b"),
    re.compile(rf"(?i:with ){AGENCY} (?i:inputs?)"),
    re.compile(r"(?i:with )(agency) (?i:inputs?)"),
    re.compile(rf"[.!?\"”’\n][ (—–-]*(?i:source: |courtesy: )?{AGENCY}(?: [A-Z]{{2,4}})*\)?\.?$"),
    re.compile(r"(wire agency|news agency|syndicated) feed"),
]
CLOSING_CHARACTERS = 600


def wire_agency(bylines: list[str], text: str) -> str | None:
    """The agency that wrote or helped to write the text. One that it merely cites is none."""
    credits = [
        *map(BYLINE.search, bylines),
        *map(DATELINE.match, text.split("\n", 3)[:3]),
        *(credit.search(text[-CLOSING_CHARACTERS:]) for credit in CLOSING_CREDITS),
    ]
    return next((credit[1] or credit[2] for credit in credits if credit), None)
