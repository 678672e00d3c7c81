"""A made-up language, which shows up any text that was not marked for translation.

It is English in Cyrillic letters, so a Latin word that is left did not pass through the catalogue. It takes the code of
Russian: Django's own texts and dates then leave the Latin letters too, and there are three plural forms to get right.
Every test has it beside the real languages: `arena --lang ru`, `speaking(MADE_UP)`, or `Accept-Language: ru`.
"""

import re
import string
from html.parser import HTMLParser

from arena.catalogue import forms
from tools import words

MADE_UP = "ru"
_LETTERS = "абцдефгхийклмнопщрстувшжыз"
_CYRILLIC = str.maketrans(string.ascii_letters, _LETTERS + _LETTERS.upper())
_AS_IT_IS = re.compile(r"(\{\{|\}\}|\{[^{}]*\}|%\(\w+\)[sd]|<[^<>]*>|&\w+;)")
_NO_PROSE = ("script", "style", "code", "pre", "kbd", "samp", "textarea")
_READ_OUT = ("aria-label", "aria-description", "aria-roledescription", "alt", "title", "placeholder")
_EMPTY = ("meta", "link", "input", "img", "br", "hr", "col", "wbr")


def write_catalogue(folder):
    """From the Spanish one, which a test keeps in line with the code."""
    made = words.started(MADE_UP)
    for message in words.read(words.FOLDER / "es.po"):
        if message.id:
            one, *many = map(in_cyrillic, forms(message.id))
            text = (one, *many, *many) if many else one
            made.add(message.id, text, locations=message.locations, context=message.context)
    words.write(folder / f"{MADE_UP}.po", made)


def in_cyrillic(text):
    return "".join(part if at % 2 else part.translate(_CYRILLIC) for at, part in enumerate(_AS_IT_IS.split(text)))


def unmarked(text, *names):
    """The Latin words of two letters or more. `names` are the test's own texts, such as its bots' names, and code."""
    for name in sorted(map(str, names), key=len, reverse=True):
        text = re.sub(rf"(?<![A-Za-z]){re.escape(name)}(?![A-Za-z])", " ", text)
    return sorted(set(re.findall("[A-Za-z]{2,}", text)))


def unmarked_on(html, *names):
    """The same for a page: what is shown or read out, but for code and whatever has `translate="no"`."""
    reader = _Reader()
    reader.feed(html)
    return unmarked("\n".join(reader.texts), *names)


class _Reader(HTMLParser):
    def __init__(self):
        super().__init__()
        self.texts, self._skipped = [], []

    def handle_starttag(self, tag, attrs):
        attributes = dict(attrs)
        if self._skipped or tag in _NO_PROSE or attributes.get("translate") == "no":
            self._skipped += [] if tag in _EMPTY else [tag]
            return
        self.texts += [attributes.get(name) or "" for name in _READ_OUT]
        if attributes.get("type") in ("submit", "button") and tag == "input":
            self.texts.append(attributes.get("value") or "")

    def handle_endtag(self, tag):
        while tag in self._skipped and self._skipped.pop() != tag:
            pass

    def handle_data(self, data):
        if not self._skipped:
            self.texts.append(data)
