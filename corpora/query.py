"""A typed query as a pattern over UTF-8, which spares a search the decoding of every text."""

import re
import unicodedata

from corpora.errors import UsageError
from corpora.text import clean_text

LONGEST_QUERY = 200
QUOTES = '"“”'
APOSTROPHES = "'’"

# Words are runs of digits and of letters below U+2000. The scripts above have no spaces, and the
# signs above are no letters. In UTF-8 the first byte tells which is which, and how long it is.
LETTERS = (rb"[0-9A-Za-z]", rb"[\xc3-\xdf].", rb"[\xe0\xe1]..")
LETTER = b"(?:%s)" % b"|".join(LETTERS)
WORD_ENDS = rb"(?![0-9A-Za-z\xc3-\xe1])"
WILDCARD = LETTER + b"{0,40}"
SPACE = rb"(?:\s|\xc2\xa0|\xe3\x80\x80)++"

# The same, for a text that is read from its end.
LETTER_BACKWARDS = rb"(?:[0-9A-Za-z]|[\x80-\xbf][\xc3-\xdf]|[\x80-\xbf]{2}[\xe0\xe1])"
WORD_BACKWARDS = rb"(?:\s|\xa0\xc2|\x80\x80\xe3)++%s++" % LETTER_BACKWARDS


class Query:
    """A word or phrase, in which `*` stands for any letters. All else stands for itself."""

    def __init__(self, typed: str, match_case: bool = False) -> None:
        text = unicodedata.normalize("NFC", clean_text(typed))
        if len(text) > 2 and text[0] in QUOTES and text[-1] in QUOTES:
            text = text[1:-1]
        words = re.sub(r"\*+", "*", text).split()
        self.text, self._match_case = " ".join(words), match_case
        if not self.text.strip("* "):
            raise UsageError("There is nothing to search for. Give a word, or a phrase in quotes.")
        if len(self.text) > LONGEST_QUERY:
            raise UsageError(f"A query can have {LONGEST_QUERY} characters. Search for a part.")
        # A search is quick when it starts with a letter. So `*ing` and `* of` look for "ing" and
        # "of", and then backwards from each for the rest.
        self._words_before = next(place for place, word in enumerate(words) if word != "*")
        word, *later = words[self._words_before :]
        first = self._word(word.lstrip("*"), starts_word=word[0] != "*")
        self._pattern = re.compile(SPACE.join([first, *map(self._word, later)]), re.DOTALL)
        start = (LETTER_BACKWARDS + b"*+") * (word[0] == "*")
        self._before = re.compile(start + WORD_BACKWARDS * self._words_before)

    def count(self, text: bytes) -> int:
        if self._words_before:
            return len(self.spans(text))
        return len(self._pattern.findall(text if self._match_case else text.lower()))

    def spans(self, text: bytes) -> list[tuple[int, int]]:
        text = text if self._match_case else text.lower()
        search, size = self._pattern.search, len(text)
        if not (found := search(text)):
            return []
        spans, backwards, taken = [], text[::-1], 0
        while found:
            start, end = found.span()
            if before := self._before.match(backwards, size - start, size - taken):
                spans.append((size - before.end(), taken := end))
            found = search(text, end if before else start + 1)
        return spans

    def _word(self, word: str, starts_word: bool = False) -> bytes:
        if word == "*":
            return LETTER + b"++"
        head, *parts = word.split("*")
        opening = re.split(f"[{APOSTROPHES}]", head)[0]
        pattern = self._literal(opening)
        if starts_word and _is_spaced(word[0]):
            pattern += _after_no_letter(len(opening.encode()))
        pattern += self._literal(head[len(opening) :])
        ending = WORD_ENDS if word[-1] == "*" or _is_spaced(word[-1]) else b""
        # Each part takes its first fit and keeps it, so that no query can backtrack for long.
        for place, part in enumerate(parts, 1):
            pattern += b"(?>%s?%s%s)" % (
                WILDCARD,
                self._literal(part),
                ending * (place == len(parts)),
            )
        return pattern if parts else pattern + ending

    def _literal(self, text: str) -> bytes:
        return b"".join(map(self._character, text))

    def _character(self, character: str) -> bytes:
        if character in APOSTROPHES:
            forms = [mark.encode() for mark in APOSTROPHES]
        elif self._match_case:
            forms = [character.encode()]
        else:  # `bytes.lower` has folded the text's ASCII, and nothing else
            cases = {
                form.encode().lower()
                for form in (character, character.lower(), character.upper())
                if len(form) == 1
            }
            forms = sorted(form for form in cases if len(form) == len(character.encode()))
        return b"(?:%s)" % b"|".join(map(re.escape, forms))


def _is_spaced(character: str) -> bool:
    """Whether this is a letter of a script that puts spaces between words."""
    return character.isalnum() and (character < "\u0e00" or "\u1e00" <= character < "\u2000")


def _after_no_letter(bytes_back: int) -> bytes:
    return b"".join(b"(?<!%s.{%d})" % (letter, bytes_back) for letter in LETTERS)
