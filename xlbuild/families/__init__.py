"""What differs by model family: one module a family."""

from xlbuild.families.family import Family
from xlbuild.families.logit import Logit
from xlbuild.families.multinomial import MultinomialLogit
from xlbuild.families.multinomial_probit import MultinomialProbit
from xlbuild.families.ordered import OrderedLogit, OrderedProbit
from xlbuild.families.probit import Probit

FAMILIES: dict[str, type[Family]] = {
    "logit": Logit,
    "probit": Probit,
    "multinomial": MultinomialLogit,
    "multinomial-probit": MultinomialProbit,
    "ordered-logit": OrderedLogit,
    "ordered-probit": OrderedProbit,
}
