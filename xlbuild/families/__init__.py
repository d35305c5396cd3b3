"""The one registry of model families. Each is imported when it is asked for, so that listing them is quick."""

from pkgutil import resolve_name
from typing import TYPE_CHECKING

from xlbuild.errors import OptionError, listed, quoted

if TYPE_CHECKING:
    from xlbuild.families.model import Model

FAMILIES = {
    "logit": "logit:Logit",
    "probit": "probit:Probit",
    "multinomial": "multinomial:MultinomialLogit",
    "multinomial-probit": "multinomial_probit:MultinomialProbit",
    "ordered-logit": "ordered:OrderedLogit",
    "ordered-probit": "ordered:OrderedProbit",
    "cloglog": "cloglog:Cloglog",
}


def family_named(name: str) -> "type[Model]":
    if name not in FAMILIES:
        raise OptionError(
            f"There is no model {quoted(name)}. Choose from {listed(FAMILIES, 'or')}.", option="model", values=FAMILIES
        )
    family: type[Model] = resolve_name(f"{__name__}.{FAMILIES[name]}")
    return family
