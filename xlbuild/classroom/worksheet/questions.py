"""Questions of interpretation, whose answers follow from a student's own figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from xlbuild import names
from xlbuild.classroom.worksheet.tasks import Task
from xlbuild.fitted import Fitted
from xlbuild.formula import Floats, Ref
from xlbuild.names import defined


@dataclass(frozen=True)
class Question:
    task: Task
    text: str
    choices: list[str]
    reads: Ref  # the row of figures that settles it
    choose: Callable[[Floats, Fitted], int]  # from those figures, for the student's fit
    hint: str

    def answer(self, figures: Floats, fitted: Fitted) -> str:
        return self.choices[self.choose(figures, fitted)]


def true_figures(fitted: Fitted, case_design: Floats) -> Mapping[str, Floats]:
    estimate = fitted.estimate
    probabilities = fitted.likelihood.probabilities(case_design, estimate.coefficients)[0]
    return {
        names.COEFFICIENTS.key: estimate.coefficients,
        names.Z_VALUES.key: estimate.z_values,
        names.P_VALUES.key: estimate.p_values,
        names.NEW_PROBABILITY.key: probabilities[1:] if fitted.is_binary else probabilities,
    }


def questions_of(fitted: Fitted) -> list[Question]:
    labels, level = fitted.estimate.labels, fitted.recipe.significance
    slopes = [position for position in range(len(labels)) if position not in fitted.likelihood.intercepts]
    aside = "the cutpoints" if fitted.likelihood.outcome_kind == "ordered" else "any constant"
    significant = Question(
        _task("significant", "How many are significant?"),
        f"Leaving {aside} aside, how many coefficients are significant at the {100 * level:g}% level?",
        [str(count) for count in range(len(slopes) + 1)],
        names.P_VALUES,
        lambda p, _: int((p[slopes] < level).sum()),
        "A coefficient is significant when its p-value is below the level.",
    )
    strongest = Question(
        _task("strongest", "The strongest evidence"),
        f"Leaving {aside} aside, for which term is the evidence of an effect strongest?",
        [labels[position] for position in slopes],
        names.Z_VALUES,
        lambda z, _: int(np.abs(z[slopes]).argmax()),
        "Look at the size of z, whatever its sign. A coefficient's own size depends on its predictor's units.",
    )
    direction = Question(
        _task("direction", "Which way?"),
        f"By your estimate, with the other predictors held still, what does a rise in "
        f"“{fitted.data.predictors[-1].label}” do to {_subject(fitted)}?",
        ["Raises it", "Lowers it"],
        names.COEFFICIENTS,
        lambda b, _: int(b[slopes[-1]] < 0),
        "Look at the sign of its coefficient.",
    )
    return [significant, *[strongest] * (len(slopes) > 1), direction, _verdict(fitted)]


def _task(name: str, title: str) -> Task:
    return Task(name, title, 1, defined(f"Answer{name.capitalize()}"))


def _subject(fitted: Fitted) -> str:
    outcome = fitted.data.outcome
    if fitted.is_binary:
        return f"the chance of {fitted.event_name}"
    if fitted.likelihood.outcome_kind == "ordered":
        return f"the chance of the highest outcome, {outcome.levels[-1]}"
    last = [level for position, level in enumerate(outcome.levels) if position != outcome.base][-1]
    return f"the appeal of {last} as against {outcome.levels[outcome.base]}"


def _verdict(fitted: Fitted) -> Question:
    task, case = _task("verdict", "The verdict"), fitted.recipe.case_name
    if not fitted.is_binary:
        text, hint = f"Which outcome is likeliest for the new {case}?", "Compare the probabilities on Predict."
        return Question(
            task, text, fitted.data.outcome.levels, names.NEW_PROBABILITY, lambda p, _: int(p.argmax()), hint
        )
    return Question(
        task,
        f"Take your sample's rate of {fitted.event_name}, on Results, as the cutoff. What is the verdict on the new "
        f"{case}? For a probability under the cutoff it is “{fitted.recipe.verdicts[0]}”.",
        list(fitted.recipe.verdicts),
        names.NEW_PROBABILITY,
        lambda p, own: int(p[0] >= own.data.counts[1] / own.data.counts.sum()),
        "Compare the probability on Predict with the share on Results, and not with 50%.",
    )
