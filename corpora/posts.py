"""Posts on X, from any shape that its API has had, as documents."""

import html
import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from corpora.dates import read_day
from corpora.document import Basis, Flag
from corpora.errors import NliError
from corpora.regions import find_region

ID = re.compile(r"[1-9][0-9]{0,18}")
ROUNDED = re.compile(r"\d[.,]?\d*[eE]\+?\d+|\d{16,}[.,]0+")
ROUNDING_ADVICE = (
    "A spreadsheet keeps only 15 digits of a number, and the rest cannot be recovered. Use the "
    "original list, or import its IDs into the spreadsheet as text."
)
LINK = re.compile(r"(?:https?://|pic\.(?:twitter|x)\.com/)[!-~]*[\w/]", re.ASCII)
MENTION = re.compile(r"[@＠](?<!\w.)\w{1,20}", re.ASCII)
RETWEET = re.compile(r"\s*RT @\w")
# Retweets were once made by hand: a comment, then "RT @name:" and another writer's words.
QUOTED = re.compile(r"[RM]T(?<!\w..) @\w.*", re.S)
OWN_WORD = re.compile(
    rf"(?:{QUOTED.pattern}|(?a:{LINK.pattern}|{MENTION.pattern})|[\W\d_])*+.", re.S
)
# X's codes for English, and for a post in which it found no language.
MAYBE_ENGLISH = {None, "", "en", "und", "zxx", "qam", "qct", "qht", "qme", "qst"}


class Post(NamedTuple):
    id: str
    text: str
    writer: str | None = None
    date: str | None = None
    language: str | None = None
    region: str | None = None
    is_retweet: bool = False


def read_posts(record: Mapping[str, Any], place: str) -> list[Post]:
    """The posts in a v2 reply, or the one that a v1.1 or flattened record is."""
    try:
        posts = list(_posts(record))
    except (AttributeError, KeyError, TypeError) as error:
        raise NliError(
            f"{place} is no post as the X API or twarc saves it. Each needs an id and a text."
        ) from error
    for post in posts:
        if not ID.fullmatch(post.id):
            if ROUNDED.fullmatch(post.id):
                raise NliError(f"{place}: the ID {post.id} has been rounded. {ROUNDING_ADVICE}")
            raise NliError(f"{place}: {post.id[:60]!r} is no post ID, which is 1 to 19 digits.")
    return posts


def _posts(record: Mapping[str, Any]) -> Iterator[Post]:
    if "text" in record or "full_text" in record:
        yield _post(record, record.get("place") or record.get("geo"))
    elif posts := record.get("data") or record.get("statuses"):
        places = {place["id"]: place for place in record.get("includes", {}).get("places", ())}
        for post in posts if isinstance(posts, list) else [posts]:
            place_id = (post.get("geo") or {}).get("place_id")
            yield _post(post, post.get("place") or places.get(place_id))


def _post(post: Mapping[str, Any], place: Mapping[str, Any] | None) -> Post:
    whole = post.get("note_tweet") or post.get("note_post") or post.get("extended_tweet") or post
    text = html.unescape(whole.get("full_text") or whole["text"])
    user = post.get("user") or post.get("author") or {}
    writer = post.get("author_id") or user.get("id_str") or user.get("id")
    cited = post.get("referenced_tweets") or post.get("referenced_posts") or ()
    in_india = place is not None and str(place.get("country_code")).strip().upper() == "IN"
    return Post(
        str(post.get("id_str") or post["id"]),
        text,
        str(writer) if writer else None,
        read_day(post.get("created_at")),
        str(post.get("lang") or "").strip().lower(),
        find_region(place.get("full_name")) if place and in_india else None,
        bool(post.get("retweeted_status"))
        or (bool(cited) and any(other.get("type") in ("retweeted", "reposted") for other in cited)),
    )


def reason_to_leave_out(post: Post) -> str | None:
    if post.is_retweet or RETWEET.match(post.text):
        return "retweet"
    return None if OWN_WORD.match(post.text) else "no_text"


def post_text(post: Post) -> str:
    """The writer's own words, with one spelling for all mentions and one for all links."""
    return MENTION.sub("@user", LINK.sub("URL", QUOTED.sub("", post.text)))


def post_fields(post: Post, region_map: str | None) -> dict[str, Any]:
    """What a document keeps of a post, besides its id, text, label and writer.

    `region_map` is the map that gave its label, if one did.
    """
    located = {"region": post.region} | ({"region_map": region_map} if region_map else {})
    return {
        "l1_basis": Basis.REGION.value,
        "date": post.date,
        "url": f"https://x.com/i/status/{post.id}",
        "flags": () if post.language in MAYBE_ENGLISH else (Flag.NOT_ENGLISH.value,),
        "metadata": located if post.region else {},
    }
