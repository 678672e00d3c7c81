"""The jobs that help a bot's author."""
