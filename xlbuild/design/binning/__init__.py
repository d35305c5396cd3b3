"""The bins of woe(): how they are found, and their weights of evidence."""
