"""The web page: one HTML file that needs no network."""
