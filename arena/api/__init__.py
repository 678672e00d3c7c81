"""What a bot's author touches. It imports numpy only when a bot simulates."""
