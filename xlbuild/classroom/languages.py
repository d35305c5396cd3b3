"""Excel's names for functions in other languages."""

LANGUAGES = ("German", "French", "Spanish")
SEPARATORS = {
    "Between arguments": (",", ";", ";", "; in Spain, and , in Mexico"),
    "Decimal mark": (".", ",", ",", ", in Spain, and . in Mexico"),
}
FUNCTIONS = {
    "ABS": ("ABS", "ABS", "ABS"),
    "AND": ("UND", "ET", "Y"),
    "EXP": ("EXP", "EXP", "EXP"),
    "IF": ("WENN", "SI", "SI"),
    "INDEX": ("INDEX", "INDEX", "INDICE"),
    "LN": ("LN", "LN", "LN"),
    "MAX": ("MAX", "MAX", "MAX"),
    "MIN": ("MIN", "MIN", "MIN"),
    "MINVERSE": ("MINV", "INVERSEMAT", "MINVERSA"),
    "MMULT": ("MMULT", "PRODUITMAT", "MMULT"),
    "NORMSDIST": ("STANDNORMVERT", "LOI.NORMALE.STANDARD", "DISTR.NORM.ESTAND"),
    "NOT": ("NICHT", "NON", "NO"),
    "OR": ("ODER", "OU", "O"),
    "PI": ("PI", "PI", "PI"),
    "SQRT": ("WURZEL", "RACINE", "RAIZ"),
    "SUM": ("SUMME", "SOMME", "SUMA"),
    "SUMPRODUCT": ("SUMMENPRODUKT", "SOMMEPROD", "SUMAPRODUCTO"),
    "TRANSPOSE": ("MTRANS", "TRANSPOSE", "TRANSPONER"),
}
