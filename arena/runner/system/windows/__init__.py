"""Windows 10 and later. Each module asserts that, which is also how mypy knows to skip it elsewhere."""
