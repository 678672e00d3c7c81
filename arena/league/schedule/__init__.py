"""Plans matches and finals, has them played, and decides disqualifications."""
