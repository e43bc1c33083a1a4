"""Grade a whole class: `course grade`."""

import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from dataclasses import asdict, replace
from pathlib import Path

from tqdm import tqdm

from course_lib.classroom.checking.key import Key, public_key, public_names
from course_lib.classroom.course_site.enrolment import assign_teams, enrol
from course_lib.classroom.course_site.reading import RosterFiles, remember, roster_for
from course_lib.classroom.course_site.roster import Roster
from course_lib.classroom.errors import CourseError
from course_lib.classroom.exercises.build import (
    DEFAULT_SEED,
    build_key,
    exercise_names,
    load_checks,
    select_names,
)
from course_lib.classroom.limits import Limits
from course_lib.classroom.lists import listing
from course_lib.classroom.marks_folder.gradebook import assemble
from course_lib.classroom.marks_folder.outputs import write_outputs
from course_lib.classroom.marks_folder.register import Register
from course_lib.classroom.marks_folder.snapshot import save_snapshot
from course_lib.classroom.marks_folder.store import Store, digest
from course_lib.classroom.running.caches import LIBRARY, warm_caches
from course_lib.classroom.running.choice import choose_confinement, ready_grader
from course_lib.classroom.running.confinement import Unconfined
from course_lib.classroom.running.session import Grader
from course_lib.classroom.submissions.editions import earlier_cells, edition_notes
from course_lib.classroom.submissions.export import Entry, open_export
from course_lib.classroom.submissions.rows import GRADED, Row, draw_up
from course_lib.classroom.submissions.students import Student, find_students, refuse
from course_lib.classroom.submissions.submission import Submission


def grade_class(
    source: Path,
    out: Path,
    solutions: Path,
    *,
    seed: int | None = None,
    limits: Limits = Limits(),  # noqa: B008
    exercises: list[str] | None = None,
    student: str | None = None,
    roster_files: RosterFiles = RosterFiles(),  # noqa: B008
    jobs: int = 1,
    unconfined: bool = False,
    caches: Callable[[], Path | None] = warm_caches,
) -> list[str]:
    """Write the tables and pages into `out`, and return a summary's lines."""
    if out.resolve() == source.resolve() or out.is_file():
        raise CourseError(f"--out must be a folder of its own, which {out} is not.")
    repository = [solutions, solutions.parent / ".git", solutions.parent / "tests"]
    confinement = Unconfined() if unconfined else choose_confinement([*repository, source, out])
    store = Store(out)
    seed = store.record.get("seed", DEFAULT_SEED) if seed is None else seed
    names = exercise_names(solutions)
    wanted = select_names(solutions, exercises) if exercises else []
    outlines = _outlines(solutions, names)
    register, roster = _admit(source, store, outlines, wanted, student, roster_files)
    rows = draw_up(register.students, outlines, [roster.exercise] if roster else wanted)

    store.create()
    with register.locked():
        store.note(seed=seed, limits=asdict(limits), confinement=confinement.name)
        register.save()
    needed = sorted({row.exercise for row in rows if row.exercise})
    sets = {name: load_checks(solutions, name) for name in needed}
    keys = {name: build_key(checks, seed) for name, checks in sets.items()}
    data = {name: checks.data_files() for name, checks in sets.items()}
    for key in keys.values():
        key.given_cells += earlier_cells(solutions.parent, key.name)
    grader = ready_grader(confinement, limits, caches, keys, data)
    _grade_rows(rows, keys, data, grader, store, jobs)
    return _write_up(rows, keys, store, register, roster)


def _admit(
    source: Path,
    store: Store,
    outlines: list[Key],
    wanted: list[str],
    student: str | None,
    roster_files: RosterFiles,
) -> tuple[Register, Roster | None]:
    """The class with this export and roster added, or a refusal. Nothing is written yet."""
    with open_export(source, skip=store.folder) as entries:
        entries = [entry for entry in entries if not _is_among(entry, source, roster_files)]
        arrivals, problems = find_students(entries, outlines, is_zip=source.is_file())
    if not arrivals and not problems:
        raise CourseError(f"There are no submissions in {source}.")
    if roster_files.roster and not wanted:
        wanted = sorted({row.exercise for row in draw_up(arrivals, outlines, []) if row.exercise})
    roster = roster_for(store.folder, roster_files, wanted)
    register = Register(store)
    if roster:
        register.students, arrivals, doubts = enrol(register.students, arrivals, roster)
        refuse(doubts)
    if student is not None:
        arrivals, problems = [_owner(register, student, arrivals, entries)], []
    register.admit(arrivals, source, is_certain=student is not None)
    refuse(problems + register.problems)
    if roster:
        assign_teams(register.students, roster)
    return register, roster


def _is_among(entry: Entry, source: Path, files: RosterFiles) -> bool:
    """Whether it is the roster, saved beside the submissions."""
    given = [path.resolve() for path in (files.roster, files.groups) if path]
    return source.resolve().joinpath(*entry.parts) in given


def _owner(register: Register, name: str, arrivals: list[Student], entries: list[Entry]) -> Student:
    """The student whom --student names, with every file."""
    if len(senders := [student.label for student in arrivals if student.site]) > 1:
        raise CourseError(f"--student is for one student's work, not for {listing(senders)}.")
    return replace(register.named(name), files=[entry for entry in entries if entry.load])


def _outlines(solutions: Path, names: list[str]) -> list[Key]:
    """Keys by which to recognise notebooks. The public ones save running every solution."""
    return [
        public_key(name) if name in public_names() else build_key(load_checks(solutions, name), 0)
        for name in names
    ]


def _grade_rows(
    rows: list[Row],
    keys: dict[str, Key],
    data: dict[str, dict[str, Path]],
    grader: Grader,
    store: Store,
    jobs: int,
) -> None:
    # A stored result stands only while everything that led to it is the same.
    library = [path.read_bytes() for path in sorted(LIBRARY.rglob("*.py"))]
    setting = digest(*library, repr((grader.limits, grader.confinement.name, sys.version)).encode())
    conditions = {n: digest(setting.encode(), key.to_json().encode()) for n, key in keys.items()}

    def grade(identity: str, alike: list[tuple[Row, Submission]]) -> None:
        key = keys[alike[0][0].exercise]
        if (result := store.load(identity)) is None:
            result = grader.grade(alike[0][1], key, data[key.name])
            store.save(identity, result)
        for row, submission in alike:
            written = {q.name: submission.written_answer(key, q) for q in key.written}
            row.result = replace(result, written=written)
            row.notes += edition_notes(submission, key, row.result)

    # Notebooks that differ only in their text are run once.
    by_code = defaultdict(list)
    for row in rows:
        if row.file and row.status == GRADED:
            submission = row.file.submission
            code = [(n, text) for n, (kind, text) in enumerate(submission.cells) if kind == "code"]
            identity = digest(ascii(code).encode(), conditions[row.exercise].encode())
            by_code[identity].append((row, submission))

    # Threads are enough: each spends its time waiting for a submission's process.
    with ThreadPoolExecutor(jobs) as pool:
        try:
            futures = [pool.submit(grade, *pair) for pair in by_code.items()]
            for future in tqdm(as_completed(futures), "Grading", len(futures), unit=" notebook"):
                future.result()
        except BaseException:
            grader.cancel.set()
            pool.shutdown(cancel_futures=True)
            raise


def _write_up(
    rows: list[Row], keys: dict[str, Key], store: Store, register: Register, roster: Roster | None
) -> list[str]:
    with register.locked():
        if roster:
            remember(roster, store.folder)
        book = assemble(store, rows, keys, register.former_labels)
        register.save()
        save_snapshot(store, rows, keys)
        store.note(has_register=True)
        outcome = write_outputs(book)
    statuses = Counter(standing.status for standing in book.people).most_common()
    counts = ", ".join(f"{n} {status}" for status, n in statuses)
    # After a question is reworded, most of the class has the same note.
    whose = defaultdict(list)
    for row in rows:
        for note in row.notes:
            whose[note].append(row.student.label)
    notes = [f"  {listing(labels)}: {note}" for note, labels in whose.items()]
    return [f"{counts}. Seed {store.record['seed']}.", *register.changes(), *notes, *outcome]
