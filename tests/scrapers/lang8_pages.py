"""Made-up pages in Lang-8's markup, and the files and archives that hold them."""

import io
import json
from pathlib import Path

from warcio import StatusAndHeaders, WARCWriter

from tests.scrapers.loopback import Archive

LOGIN = b"<html><body><form><input type='password' name='password'></form></body></html>"
NOTICE = b"<html><body><h1>The service has ended</h1></body></html>"
L1S = ["Japanese", "Spanish", "Korean"]


def url(number, user=None):
    return f"http://lang-8.com/{user or 7000 + number}/journals/{number}"


def text(number):
    return f"Today I walked {number} steps with my dog and it was very nice."


def page(number, body=None, l1=None, user=None, language="English", others=()):
    names = [L1S[number % 3]] if l1 is None else l1
    spoken = "".join(f"<li class='speaking' title='Native language'>{name}</li>" for name in names)
    calendar = json.dumps([{"journal_id": id} for id in (number, *others)], separators=",:")
    return f"""<!DOCTYPE html><html><head>
<meta content='{url(number, user)}' property='og:url'/><script>var box = "author_box";</script>
</head><body><ul id="breadcrumbs"><li>Momo Testwriter's entries</li></ul>
<h1 id='subject_show'>Walk &amp; talk</h1>
<div class='cfx' id='tools_for_journal'><ul><li class='studying'>{language}&nbsp;</li></ul>
<span class='journal_date floated_on_left'>
Dec 8, 2010 07:01 <a href="/journals/search?tag=dog">dog</a></span></div>
<div id='body_show'><div id='body_show_ori'>
{text(number) if body is None else body}
</div><div id='body_show_mo'>犬と歩いた。</div></div>
<div class='correction_box'><li class='correct'>A helper's better sentence.</li></div>
<div class='mb_20' id='author_box'><div><a class="user_name">Momo Testwriter</a>
<ul>{spoken}<li class='studying'>German</li></ul></div></div>
<script>var date_info={calendar},now="11/2018";</script></body></html>""".encode()


def listing(numbers, name="urls.txt"):
    Path(name).write_text("".join(f"{url(number)}\n" for number in numbers))
    return name


def folder(numbers, name="pages"):
    Path(name).mkdir(exist_ok=True)
    for number in numbers:
        Path(name, f"{number}.html").write_bytes(page(number))
    return name


def warc_record(address, body, date="2016-05-04T03:02:01Z", status="200 OK", headers=()):
    writer = WARCWriter(buffer := io.BytesIO(), gzip=True)
    http = StatusAndHeaders(status, [("Content-Type", "text/html"), *headers], protocol="HTTP/1.1")
    record = writer.create_warc_record(
        address,
        "response",
        io.BytesIO(body),
        len(body),
        http_headers=http,
        warc_headers_dict={"WARC-Date": date},
    )
    writer.write_record(record)
    return buffer.getvalue()


class Lang8Archive(Archive):
    def fill(self, numbers):
        """Capture these entries, and list them in urls.txt."""
        for number in numbers:
            self.add(url(number), page(number))
        return listing(numbers)

    def fetch(self, *words, manifest="urls.txt"):
        source = ("--wayback-url", self.url, "--rate", 0)
        return ("fetch", "lang8", "--manifest", manifest, *source, "--json", *words)


def exported(cli, *words):
    return {line["id"]: line for line in cli("export", "--include-flagged", *words).lines}


def fates(cli, *words):
    """Each row's outcome, followed by its reason."""
    rows = cli("status", "lang8", "--rows", "--json", *words).json["rows"]
    return {row["id"]: " ".join(filter(None, (row["outcome"], row["reason"]))) for row in rows}
