from escapes.flows.freeze import freeze

__all__ = ["freeze"]
