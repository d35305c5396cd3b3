"""One module a family, and one Newton. Knows no Excel."""

from xlbuild.estimation.likelihood import Likelihood
from xlbuild.estimation.logit import Logit
from xlbuild.estimation.multinomial import MultinomialLogit
from xlbuild.estimation.multinomial_probit import MultinomialProbit
from xlbuild.estimation.ordered import OrderedLogit, OrderedProbit
from xlbuild.estimation.probit import Probit

LIKELIHOODS: dict[str, type[Likelihood]] = {
    "logit": Logit,
    "probit": Probit,
    "multinomial": MultinomialLogit,
    "multinomial-probit": MultinomialProbit,
    "ordered-logit": OrderedLogit,
    "ordered-probit": OrderedProbit,
}
