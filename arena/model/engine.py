"""The version of all that decides a match: the deal, the rules, the fault policy and the luck adjustment."""

ENGINE = "1"
"""Change it whenever the same spec could give another record, so that no old match is taken for a new one."""
