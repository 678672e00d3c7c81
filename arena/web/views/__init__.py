"""The pages. Who may open each is said in `arena.web.urls`."""
