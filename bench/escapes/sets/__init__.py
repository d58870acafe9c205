"""Cap the verified candidates and freeze them as a sealed set."""
