from escapes.flows.mine import mine

__all__ = ["mine"]
