"""Made-up Spinn3r files."""

from html import escape

HINDI = "आज मौसम अच्छा है।"
TELUGU = "ఈ రోజు వాతావరణం బాగుంది."


def item(number, language, markup, blog="one"):
    return (
        f"<item><title>Title</title><link>http://{blog}.example/{number}</link>"
        f"<dc:source>http://{blog}.example</dc:source><dc:lang>{language}</dc:lang>"
        "<pubDate>Mon, 04 Aug 2008 10:00:00 GMT</pubDate>"
        f"<description>{escape(markup)}</description></item>\n"
    )
