"""The table of what an implementation answered, and how its entries are fetched."""
