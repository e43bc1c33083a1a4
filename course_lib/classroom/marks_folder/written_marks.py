"""How written marks reach the totals, from written_marks.csv and from the marking page."""

from collections.abc import Iterator
from pathlib import Path

from course_lib.classroom.checking.key import Key, WrittenQuestion
from course_lib.classroom.marking.ledger import Ledger
from course_lib.classroom.marking.scheme import Answer, Scheme
from course_lib.classroom.marks_folder.mark_sheet import MarkSheet
from course_lib.classroom.marks_folder.migration import former_id
from course_lib.classroom.marks_folder.store import digest
from course_lib.classroom.submissions.rows import Row


def _answers(rows: list[Row], keys: dict[str, Key]) -> Iterator[tuple[Row, WrittenQuestion, str]]:
    for key in keys.values():
        for question in key.written:
            for row in rows:
                if row.result and row.exercise == key.name:
                    yield row, question, row.result.written[question.name]


def _new_id(row: Row, question: WrittenQuestion, answer: str) -> str:
    """An id that survives a spreadsheet, and changes when the answer does."""
    identity = ascii((row.student.name, row.student.id, row.exercise, question.name, answer))
    return f"w{digest(identity.encode())[:12]}"


def list_answers(
    sheet: MarkSheet, rows: list[Row], keys: dict[str, Key], former_labels: dict[str, str]
) -> list[Answer]:
    """Every written answer, with its id and with what the sheet has for it."""
    answers = []
    labels = {row.student.label for row in rows}
    for row, question, text in _answers(rows, keys):
        assert row.file is not None
        answer = Answer(_new_id(row, question, text), row, question, text)
        former_label = former_labels.get(row.file.path)
        if answer.id not in sheet.by_id and former_label:
            answer.id = former_id(sheet, former_label, answer) or answer.id
        # A file keeps its lines, even if rewording the exercise changes what is read as an answer.
        answer.id = row.file.mark_ids.setdefault(answer.heading, answer.id)
        sheet.problems += [
            f"row {line.number}: its id belongs to {row.student.label}, {answer.heading}. If one "
            "column was sorted by itself, undo that."
            for line in sheet.by_id.get(answer.id, [])
            if line["student"] in labels - {row.student.label, former_label}
            or line["question"].upper() not in ("", question.name)
        ]
        sheet.fill_in(answer)
        answers.append(answer)
    sheet.refuse_problems()
    return answers


def apply_marks(
    path: Path, rows: list[Row], keys: dict[str, Key], former_labels: dict[str, str]
) -> list[str]:
    """Give the rows their marks, add new answers to the sheet, and return any warnings."""
    sheet, ledger = MarkSheet(path), Ledger(path.parent)
    answers = list_answers(sheet, rows, keys, former_labels)
    sheet.append([answer for answer in answers if answer.id not in sheet.by_id])
    lacks_comments = "comment" not in sheet.header
    warnings = [f"{path.name} has no 'comment' column, so it gives no comments."] * lacks_comments
    questions = {answer.heading: answer.question for answer in answers}
    schemes = {name: Scheme(name, question, ledger) for name, question in questions.items()}
    for answer in answers:
        standing = schemes[answer.heading].standing(answer)
        answer.row.marks[answer.question.name] = standing.points, standing.comment
        whose = f"{answer.row.student.label}, {answer.heading}"
        if standing.dispute:
            warnings.append(
                f"{whose} has no mark yet, because {standing.dispute}. Choose in `course mark`."
            )
        elif standing.overruled is not None:
            warnings.append(
                f"{whose}: the {standing.overruled:g} in {path.name} is not counted, because it "
                "was changed in `course mark`."
            )
    return warnings + _uncounted(sheet, ledger, answers)


def _uncounted(sheet: MarkSheet, ledger: Ledger, answers: list[Answer]) -> list[str]:
    """A warning for each mark whose answer is gone, until the one that replaced it is marked."""
    marked = {
        (answer.row.student.label, answer.row.exercise, answer.question.name)
        for answer in answers
        if answer.text and answer.row.marks[answer.question.name][0] is not None
    }
    settled = {answer.id for answer in answers} | {
        identity
        for identity, lines in sheet.by_id.items()
        if any((line["student"], line["exercise"], line["question"]) in marked for line in lines)
    }
    gone = {
        identity: f"{line['student'] or identity}, {line['question']}"
        for identity, lines in sheet.by_id.items()
        for line in lines
        if line["mark"] or any(change.value for change in ledger.standing(f"mark {identity}"))
    }
    for subject in ledger.subjects:
        if subject.startswith("mark ") and any(c.value for c in ledger.standing(subject)):
            gone.setdefault(subject.removeprefix("mark "), f"the answer {subject.split()[1]}")
    return [
        f"Written answers: an earlier mark for {whose} is not counted, because that answer has "
        "changed or is not among these submissions."
        for identity, whose in gone.items()
        if identity not in settled
    ]
