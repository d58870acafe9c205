from escapes.flows.assemble import assemble

__all__ = ["assemble"]
