"""All that people read: tables, exports, replays, advice and the web page."""
