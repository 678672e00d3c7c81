"""What may be said of a bot to people other than its entrant."""

import re

_KINDS = {
    r"cannot start": "cannot start",
    r"slower than": "too slow",
    r"[\d,]+ crash(es)? and [\d,]+ timeouts?": "crashes and timeouts",
    r"[\d,]+ crash": "crashes",
    r"[\d,]+ timeout": "timeouts",
    r"[\d,]+ protocol fault": "protocol faults",
}


def public_reason(reason: str) -> str:
    """The kind of a disqualification. It is one of a few fixed phrases, so nothing that a bot wrote can be in it."""
    return next((kind for start, kind in _KINDS.items() if re.match(start, reason)), "too many faults")
