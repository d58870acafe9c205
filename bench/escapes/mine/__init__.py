"""Read a product's tracker and link its closed issues to the changes that fixed them."""
