"""Questions of interpretation, whose answers follow from a student's own figures."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from xlbuild import names
from xlbuild.families.lesson import Exercise, Lesson, Task
from xlbuild.families.model import Model
from xlbuild.formula import Floats, Ref
from xlbuild.names import defined


@dataclass(frozen=True)
class Question:
    task: Task
    choices: list[str]
    reads: Ref  # the row of figures that settles it
    choose: Callable[[Floats, Model], int]  # from those figures, for the student's fit

    def answer(self, figures: Floats, model: Model) -> str:
        return self.choices[self.choose(figures, model)]


def true_figures(model: Model, case_design: Floats) -> Mapping[str, Floats]:
    estimate = model.estimate
    probabilities = model.likelihood.probabilities(case_design, estimate.coefficients)[0]
    return {
        names.COEFFICIENTS.key: estimate.coefficients,
        names.Z_VALUES.key: estimate.z_values,
        names.P_VALUES.key: estimate.p_values,
        names.NEW_PROBABILITY.key: probabilities[model.data.outcome.modelled],
    }


def questions_of(lesson: Lesson) -> list[Question]:
    model = lesson.model
    slopes, level = model.slope_positions, model.recipe.significance
    significant = Question(
        _task(
            "significant",
            "How many are significant?",
            f"Leaving {lesson.intercepts} aside, how many coefficients are significant at the {100 * level:g}% level?",
            "A coefficient is significant when its p-value is below the level.",
        ),
        [str(count) for count in range(len(slopes) + 1)],
        names.P_VALUES,
        lambda p, _: int((p[slopes] < level).sum()),
    )
    strongest = Question(
        _task(
            "strongest",
            "The strongest evidence",
            f"Leaving {lesson.intercepts} aside, for which term is the evidence of an effect strongest?",
            "Look at the size of z, whatever its sign. A coefficient's own size depends on its predictor's units.",
        ),
        [model.estimate.labels[position] for position in slopes],
        names.Z_VALUES,
        lambda z, _: int(np.abs(z[slopes]).argmax()),
    )
    direction = Question(
        _task(
            "direction",
            "Which way?",
            f"By your estimate, with the other predictors held still, what does a rise in "
            f"“{model.data.predictors[-1].label}” do to {lesson.raised}?",
            "Look at the sign of its coefficient.",
        ),
        ["Raises it", "Lowers it"],
        names.COEFFICIENTS,
        lambda b, _: int(b[slopes[-1]] < 0),
    )
    text, choices, hint = lesson.verdict()
    verdict = Question(
        _task("verdict", "The verdict", text, hint), choices, names.NEW_PROBABILITY, lesson.choose_verdict
    )
    return [significant, strongest, direction, verdict] if len(slopes) > 1 else [significant, direction, verdict]


def _task(name: str, title: str, question: str, hint: str) -> Task:
    return Task(name, title, 1, Exercise(question, "", hint), defined(f"Answer{name.capitalize()}"))
