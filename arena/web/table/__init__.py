"""The table in the browser: `/play/` on the site, and `arena play --browser`."""
