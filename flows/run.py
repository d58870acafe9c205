from escapes.flows.run import run

__all__ = ["run"]
