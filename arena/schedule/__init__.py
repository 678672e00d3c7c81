"""Plans the matches of a league, hands them to workers, and judges how the bots behaved."""
