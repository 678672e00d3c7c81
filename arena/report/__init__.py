"""What people read: tables, exports, replays and the web page."""
