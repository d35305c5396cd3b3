"""Blocks, styles and Solver's settings, and their way into a file. Knows no statistics."""

from xlbuild.xlsx.book import Axis, Between, Block, Book, Chart, Content, Role, Series, Sheet
from xlbuild.xlsx.number_formats import ESTIMATE, FITTING, RATIO
from xlbuild.xlsx.styles import Style
