"""One language's gettext catalogue, read straight from its `.po` file, so that nothing has to be compiled."""

import io
import numbers
import re
import string
from collections import defaultdict
from functools import cached_property, lru_cache
from gettext import GNUTranslations
from pathlib import Path
from typing import Any, NamedTuple

from babel import Locale, UnknownLocaleError
from babel.messages import Message
from babel.messages.mofile import write_mo
from babel.messages.pofile import PoFileError, read_po
from babel.numbers import get_decimal_symbol, get_group_symbol

_PLACE = re.compile(r"\{\{|\}\}|%%|\{[^{}]*\}|%\(\w+\)[sd]|</?\w[^<>]*>|[{}%]")
"""Of Python and JavaScript, of Jinja, and HTML's tags. An escaped sign is matched too, so that it opens no place."""
_SENTENCE_END = re.compile(r"(?<=[.?!:])\s+|\n\s*")
_FIGURE = r"[-+]?\d[\d,]*(?:\.\d+)?(?:e[-+]\d+)?%?"
_WITHIN_A_SENTENCE = r"(?:(?![.?!:]\s).)*?"
"""For a place that starts its message, and would otherwise swallow the sentences before it."""
_LEAST_WORDING = 10
"""The letters that a message with places needs to be told from a user's own text."""
_LONGEST_RETOLD, _DEEPEST_RETOLD = 4000, 8
"""Characters, and messages within messages. Past these it is a bot's own text, which stays as it is."""
_HOLDS_SENTENCES = ("reason", "message", "error", "hint", "advice", "step")
"""The places whose value is retold too. Any other may be a name."""
_Gap = tuple[int, int]
"""Where a sentence ends, and where the next starts."""


def forms(text: Any) -> tuple[str, ...]:
    """Babel gives a tuple for a message with a plural, and else a string."""
    return (text,) if isinstance(text, str) else tuple(text)


def places(text: str) -> set[str]:
    return set(_PLACE.findall(text)) - {"{{", "}}", "%%"}


class Catalogue(GNUTranslations, string.Formatter):
    def __init__(self, file: Path) -> None:
        """Raises `ValueError` if it cannot be used."""
        try:
            self.locale = Locale.parse(file.stem)
            with file.open(encoding="utf-8-sig") as text:
                read = read_po(text, locale=self.locale, charset="utf-8", abort_invalid=True)
        except PoFileError as error:
            raise ValueError(f"this line cannot be read: {error.line.strip()}") from error
        except (OSError, UnknownLocaleError) as error:
            raise ValueError(error) from error
        self.messages = [message for message in read if message.id and not message.fuzzy and all(forms(message.string))]
        for message in self.messages:
            if unknown := places(" ".join(forms(message.string))) - places(" ".join(forms(message.id))):
                raise ValueError(f"the English text at line {message.lineno} has no {min(unknown)}")
        compiled = io.BytesIO()
        write_mo(compiled, read)
        super().__init__(io.BytesIO(compiled.getvalue()))
        group = " " if (group := get_group_symbol(self.locale)).isspace() else group  # `printable` escapes the others.
        self._separators = str.maketrans({",": group, ".": get_decimal_symbol(self.locale)})
        self.retell = lru_cache(maxsize=4096)(self._retell)

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, _Figure):
            return value.translate(self._separators)
        text = format(value, format_spec)
        return text.translate(self._separators) if isinstance(value, numbers.Real) else text

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        return value if isinstance(value, _Written) else super().convert_field(value, conversion)

    def for_scripts(self) -> dict[str, object]:
        """What `words.js` reads. `forms` has the plural form of each count to 199; the last hundred repeat."""
        messages = {
            "\4".join(filter(None, [message.context, forms(message.id)[0]])): forms(message.string)
            for message in self.messages
            if any(file.endswith(".js") for file, _ in message.locations)
        }
        plural = vars(self)["plural"]
        return {"forms": "".join(str(plural(n)) for n in range(200)), "messages": messages}

    def _retell(self, text: str, depth: int = 0) -> str:
        """From the left, the longest run of whole sentences that is one of the messages."""
        if len(text) > _LONGEST_RETOLD or depth > _DEEPEST_RETOLD:
            return text
        gaps = [*(gap.span() for gap in _SENTENCE_END.finditer(text)), (len(text), len(text))]
        told, start = [], 0
        while start < len(text):
            ends = [gap for gap in gaps if gap[1] > start]
            sentences, (end, after) = self._first_message(text, start, ends, depth)
            told += [sentences, text[end:after]]
            start = after
        return "".join(told)

    def _first_message(self, text: str, start: int, ends: list[_Gap], depth: int) -> tuple[str, _Gap]:
        for pattern in self._patterns_for(text[start:]):
            for stop, after in ends[::-1] if pattern.ends_with_sentences else ends:
                end = stop - 1 if pattern.is_clause and text[stop - 1] in ".:" else stop
                if found := pattern.regex.fullmatch(text, start, end):
                    return self._told(pattern, found.groupdict(), depth), (end, after)
        return text[start : ends[0][0]], ends[0]

    def _patterns_for(self, text: str) -> list["_Pattern"]:
        return [each for each in self._patterns[text[:1]] + self._patterns[""] if each.longest in text]

    def _told(self, pattern: "_Pattern", values: dict[str, str], depth: int) -> str:
        singular, *plural = forms(pattern.message.id)
        count = re.sub(r"\D", "", values.get("n", ""))[-9:]
        message = self.ngettext(singular, plural[0], int(count or 1)) if plural else self.gettext(singular)
        given: dict[str, object] = {"n": 1}
        for name, value in values.items():
            kind = _Figure if name in pattern.figures else _Written
            given[name] = kind(self._retell(value, depth + 1) if name in _HOLDS_SENTENCES else value)
        return self.format(message, **given)

    @cached_property
    def _patterns(self) -> defaultdict[str, list["_Pattern"]]:
        """By their first letter, or "" for a place. The wordiest come first: one message may be part of another."""
        patterns = defaultdict(list)
        for message in self.messages:
            if not message.context and any(file.endswith(".py") for file, _ in message.locations):
                for form in forms(message.id):
                    pattern = _pattern(message, list(self.parse(form)))
                    is_phrase = " " in form and pattern.longest == form
                    is_place = "line" in pattern.figures  # As "bot.py, line 3".
                    if pattern.wording >= _LEAST_WORDING or is_phrase or is_place:
                        patterns["" if form.startswith("{") else form[0]].append(pattern)
        for alike in patterns.values():
            alike.sort(key=lambda each: -each.wording)
        return patterns


class _Written(str):
    """A value that was found in a stored sentence, and so is formatted already."""


class _Figure(_Written):
    """One that is a number, with the English separators."""


class _Pattern(NamedTuple):
    """How to recognise a message in stored text."""

    message: Message
    source: str
    longest: str
    """Its longest stretch of fixed words."""
    wording: int
    figures: frozenset[str]
    ends_with_sentences: bool
    is_clause: bool
    """It has no full stop of its own, so one that follows it is no part of it."""

    @property
    def regex(self) -> re.Pattern[str]:
        return re.compile(self.source, re.DOTALL)


def _pattern(message: Message, parts: list[tuple[str, str | None, str | None, str | None]]) -> _Pattern:
    figures = frozenset(name for _, name, form, _ in parts if name and (form or name == "n"))
    pieces, seen = [""], set()
    for words, name, _, _ in parts:
        pieces[-1] += re.escape(words)
        if name in seen:
            pieces[-1] += f"(?P={name})"
        elif name:
            value = _FIGURE if name in figures else ".*?" if any(pieces) else _WITHIN_A_SENTENCE
            pieces.append(f"(?P<{name}>{value})")
            seen.add(name)
    # A place ends at the first words that fit, so that a bot's long text cannot make the search backtrack for minutes.
    source = "".join(f"(?>{piece})" for piece in pieces[:-1]) + pieces[-1]
    longest = max((words for words, *_ in parts), key=len)
    wording = sum(letter.isalpha() for words, *_ in parts for letter in words)
    last_words, last_place, _, _ = parts[-1]
    ends_with_sentences = last_place in _HOLDS_SENTENCES
    has_stop = last_place is None and last_words.rstrip().endswith((".", "?", "!", ":"))
    return _Pattern(
        message, source, longest, wording, figures, ends_with_sentences, not (has_stop or ends_with_sentences)
    )
