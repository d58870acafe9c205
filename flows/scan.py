from escapes.flows.scan import scan

__all__ = ["scan"]
