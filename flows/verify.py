from escapes.flows.verify import verify

__all__ = ["verify"]
