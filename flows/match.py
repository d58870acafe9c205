from escapes.flows.match import match

__all__ = ["match"]
