from escapes.flows.score import score

__all__ = ["score"]
