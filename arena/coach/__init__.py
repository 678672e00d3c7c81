"""Help for a bot's author: check, submit, duel, analyze, and play in person."""
