"""A likelihood for each family, Newton's method, the kinds of covariance, and diagnoses. Knows no Excel."""
