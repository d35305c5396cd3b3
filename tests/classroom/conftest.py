import pytest
from classroom.pupil import Pupil, follow_the_tutorial, interpret, make_class


@pytest.fixture(scope="session")
def course(tmp_path_factory):
    return make_class(tmp_path_factory.mktemp("credit"))


@pytest.fixture(scope="session")
def finished(course):
    """Student 007's worksheet, done with the tutorial's formulas and Newton's steps."""
    pupil = follow_the_tutorial(Pupil(course / "students" / "007.xlsx", course.parent / "finished.xlsx"))
    pupil.take_newtons_steps()
    return interpret(pupil).save()
