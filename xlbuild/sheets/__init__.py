"""A module or a folder for each sheet, named as the sheet is."""
