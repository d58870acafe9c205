"""The static arm: real analysers, with rules about correctness."""
