"""Where a fix changed the product, and since when the fault was there."""
