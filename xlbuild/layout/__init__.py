"""Tables, forms and number formats on a sheet. Knows no statistics."""
