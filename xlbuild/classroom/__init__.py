"""Worksheets for a class, and their marking."""
