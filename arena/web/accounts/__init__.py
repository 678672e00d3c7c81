"""Who is on the site, how they get in, and what each may open."""
