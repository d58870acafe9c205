from escapes.flows.build import build

__all__ = ["build"]
