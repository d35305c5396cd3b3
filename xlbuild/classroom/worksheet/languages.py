"""Excel's names for functions in other languages."""

_SEMICOLON = "Put a semicolon (;) between arguments, and write decimals with a comma (0,5)."
SEPARATORS = {
    "German": _SEMICOLON,
    "French": _SEMICOLON,
    "Spanish": f"{_SEMICOLON} Where the decimal mark is a point, as in Mexico, a comma parts the arguments.",
}
FUNCTIONS = {
    "ABS": ("ABS", "ABS", "ABS"),
    "AND": ("UND", "ET", "Y"),
    "DATE": ("DATUM", "DATE", "FECHA"),
    "EXACT": ("IDENTISCH", "EXACT", "IGUAL"),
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


def in_language(language: str) -> str:
    names = {english: others[list(SEPARATORS).index(language)] for english, others in FUNCTIONS.items()}
    translated = ", ".join(f"{english} is {name}" for english, name in names.items() if name != english)
    unchanged = ", ".join(english for english, name in names.items() if name == english)
    return f"{translated}.\nAs in English: {unchanged}.\n{SEPARATORS[language]}"
