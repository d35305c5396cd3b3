"""The model formula, its terms and the outcome: from a typed table to prepared data."""
