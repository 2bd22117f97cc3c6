"""Made-up newspaper pages."""

import json

SENTENCES = [
    "The council said on Monday that the new bridge would open before the rains.",
    "People who live near the river have waited for it for more than six years.",
    "Officials were not able to say how much of the money had been spent so far.",
]


def story(number):
    return [f"{sentence[:-1]} in ward {number}." for sentence in SENTENCES]


def article(paragraphs, author="Asha Rao", date="2020-05-04", head=""):
    data = {"@type": "NewsArticle", "headline": "Bridge to\topen", "author": {"name": author}}
    data = json.dumps({"@graph": [data | {"datePublished": f"{date}T23:00:00+05:30"}]})
    data = data.replace("\\t", "\t")
    body = "".join(f"<p>{paragraph}</p>" for paragraph in paragraphs)
    return (
        f'<html><head><meta charset="utf-8">{head}<script type="application/ld+json">{data}'
        '</script></head><body><nav><a href="/">The Daily Example.</a></nav>'
        f"<article><h1>Bridge to open</h1>{body}</article><footer>All ours.</footer></body></html>"
    )


def notice(title, head=""):
    body = "".join(f"<p>{paragraph}</p>" for paragraph in story(0))
    return f"<html><head><title>{title}</title>{head}</head><body><main>{body}</main></body></html>"


def sitemap(entries, kind="url"):
    rows = "".join(
        f"<{kind}><loc>{url}</loc><lastmod>{day}</lastmod></{kind}>" for url, day in entries
    )
    root = {"url": "urlset", "sitemap": "sitemapindex"}[kind]
    return f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{rows}</{root}>'
