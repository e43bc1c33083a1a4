"""Decisions in words, for the instructor."""

from course_lib.classroom.decisions.ledger import Decision, Kind
from course_lib.classroom.decisions.standing import with_reason
from course_lib.classroom.lists import counted


def describe(decision: Decision, labels: dict[str, str]) -> str:
    """`labels` has each student's label, by their uid."""
    who = labels.get(decision.student, decision.student) or "Everyone"
    what = _what(decision)
    if decision.site_mark:
        what += f", in place of the course site's {decision.site_mark}"
    return with_reason(f"{who}, {decision.exercise}: {what}.", decision)


def _what(decision: Decision) -> str:
    value = decision.value or 0
    match decision.kind:
        case Kind.OVERRIDE:
            return f"{value:g} of {decision.out_of:g} for {decision.question or 'the whole set'}"
        case Kind.PENALTY:
            limit = f", and at most {decision.limit:g}%" if decision.limit else ""
            return f"late work loses {value:g}%{' a day' if decision.per_day else ''}{limit}"
        case Kind.LATE:
            return f"late by {counted(value, 'day')}"
        case Kind.WAIVE:
            return f"an extension of {counted(value, 'day')}" if value else "no late penalty"
        case Kind.DROP:
            return f"{decision.question} is dropped"
        case Kind.CREDIT:
            return f"full marks for {decision.question}"
        case Kind.ZERO:
            return "0 for handing in nothing"
        case Kind.OVERRULE:
            return "our mark"
    return "excused"
