"""How a rule turns an issue down."""

from escapes.records.entry import Rule


class Rejection(Exception):
    """Its reason is sealed with the set, so it names no path of this machine."""

    def __init__(self, rule: Rule, reason: str, *, may_pass: bool = False) -> None:
        super().__init__(reason)
        self.rule = rule
        self.reason = reason
        self.may_pass = may_pass
        """It comes of an error, so the next run should try again."""
