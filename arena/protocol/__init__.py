"""The messages between the referee and a bot. docs/protocol.md describes them."""
