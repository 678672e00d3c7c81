"""The records that cross between the parts: config, match and result."""
