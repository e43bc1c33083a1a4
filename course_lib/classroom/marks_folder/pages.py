"""The feedback pages and the class report. Each is one file that needs no network or script."""

import math
import statistics
from collections import Counter
from dataclasses import dataclass
from functools import cache
from typing import Any

import jinja2
from markupsafe import Markup

from course_lib.classroom.checking.key import Key
from course_lib.classroom.decisions.standing import Standing
from course_lib.classroom.files import write_whole
from course_lib.classroom.lists import counted, grouped
from course_lib.classroom.marking import rendering
from course_lib.classroom.marks_folder.gradebook import Gradebook
from course_lib.classroom.marks_folder.likeness import look_alikes
from course_lib.classroom.marks_folder.store import file_stems
from course_lib.classroom.submissions.pictures import in_words
from course_lib.classroom.submissions.rows import GRADED, MISSING
from course_lib.classroom.templating import templates_beside


@cache
def _templates() -> jinja2.Environment:
    environment = templates_beside(__file__)
    environment.filters["markdown"] = lambda text: Markup(rendering.render(text))
    environment.filters["counted"] = counted
    environment.filters["number"] = lambda value: f"{value:g}"
    environment.filters["pictures_in_words"] = in_words
    return environment


def render(template: str, **values: Any) -> bytes:
    return _templates().get_template(template).render(**values).encode(errors="replace")


def feedback_page(standings: list[Standing]) -> bytes:
    """For one student."""
    return render("feedback.html", student=standings[0].student.label, standings=standings)


def page_names(labels: list[str]) -> dict[str, str]:
    return {label: f"{stem}.html" for label, stem in file_stems(labels).items()}


@dataclass
class QuestionSummary:
    title: str
    correct: int
    unanswered: int
    out_of: int
    share: float  # of its points, on average


class ExerciseSummary:
    """How the class did on one exercise."""

    def __init__(self, key: Key, book: Gradebook) -> None:
        self.key = key
        self.rows = [row for row in book.rows if row.result and row.exercise == key.name]
        self.missing = [s for s in book.people if s.status == MISSING and s.exercise == key.name]
        results = [row.result for row in self.rows if row.result]
        scores = [result.score for result in results]
        self.mean, self.median = statistics.mean(scores or [0]), statistics.median(scores or [0])
        whole = Counter(map(math.floor, scores))
        self.distribution = [whole[score] for score in range(math.floor(key.points) + 1)]
        questions = []
        for index, question in enumerate(key.questions):
            verdicts = [result.verdicts[index] for result in results]
            count = Counter(verdict.status for verdict in verdicts)
            shares = [v.score / v.points if v.points else v.is_correct for v in verdicts]
            counts = count["correct"], count["unanswered"], len(results)
            questions.append(
                QuestionSummary(question.title, *counts, statistics.mean(shares or [0]))
            )
        self.hardest_first = sorted(questions, key=lambda question: question.share)
        self.misconceptions = Counter(
            (verdict.misconception, verdict.title)
            for result in results
            for verdict in result.verdicts
            if verdict.misconception
        ).most_common()


def write_pages(book: Gradebook, warnings: list[str]) -> None:
    store, folder = book.store, book.store.folder
    by_student = grouped(book.standings, lambda standing: standing.student)
    names = page_names([own[0].student.label for own in by_student])
    # The page of a student who was dropped or renamed must not be sent to anybody.
    for page in (folder / "feedback").glob("*.html"):
        if page.name in store.record.get("pages", []) and page.name not in names.values():
            page.unlink()
    store.note(pages=sorted(names.values()))
    for own in by_student:
        write_whole(folder / "feedback" / names[own[0].student.label], feedback_page(own))
    summaries = [ExerciseSummary(key, book) for key in book.keys.values()]
    report = render(
        "report.html",
        summaries=[summary for summary in summaries if summary.rows],
        attention=[
            s
            for s in book.people
            if s.row.status not in (GRADED, MISSING) or s.row.notes or s.alerts
        ],
        missing=[summary for summary in summaries if summary.missing],
        warnings=warnings,
        n_to_review=book.n_to_review,
        look_alikes=look_alikes(book.rows, book.keys),
        decisions=book.decisions(),
        class_size=len({standing.student for standing in book.people}),
        pages=names,
        record=store.record,
    )
    write_whole(folder / "report.html", report)
