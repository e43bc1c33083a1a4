"""Rules for the whole run. They are here, and not in tests/, so that they cover notebooks too."""

import gc
import os
import re
import signal
from contextlib import nullcontext
from functools import cache

import pytest
from nbval.plugin import IPyNbCell
from xdist.scheduler import LoadScopeScheduling

from tools.forking import forked_kernels

CHECKS_GROUP = "distributed|playwright|polars|pyarrow"
TOOLS = re.compile(f"bubblewrap|bwrap|chromium|katex|quarto|{CHECKS_GROUP}", re.IGNORECASE)
# One worker builds the site while the other compiles the engine.
BEFORE_THE_ENGINE = ("tests/publishing/test_whole_site.py", "tests/engine/test_compilation.py")
# Long jobs go first, so that the workers end together.
ORDER = (
    *BEFORE_THE_ENGINE,
    "tests/publishing/",
    "set ",
    "notebooks/",
    "tests/grading/",
    "tests/term/",
    "tests/",
)
# The first lecture's kernel starts as a student's does, so that a warning on import is seen.
FORKS_ITS_KERNELS = re.compile("notebooks/(?!00_)|solutions/|exercises/|tests/(publishing|tools)/")


def pytest_configure(config):
    # A run started in the background inherits an ignored Ctrl-C, and some tests press it.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    gc.set_threshold(50_000)  # the default spends a tenth of the time on finding no garbage
    if config.args_source is pytest.Config.ArgsSource.TESTPATHS:  # no file or folder was named
        config.option.markexpr = config.option.markexpr or "not thorough"
    if config.getoption("numprocesses", None):
        # Each worker has one core. Workers, and the kernels that they start, inherit this.
        for library in ("OMP", "OPENBLAS", "MKL"):
            os.environ.setdefault(f"{library}_NUM_THREADS", "1")


def is_a_worker(config):
    return hasattr(config, "workerinput")


def job_of(nodeid):
    """What one worker does whole: a file, or the tests that share one exercise set's keys."""
    of_a_set = re.match(r"tests/grading/[^\[]*\[(?:\d+-)?(\d\d)_[a-z]", nodeid)
    return f"set {of_a_set[1]}" if of_a_set else nodeid.partition("::")[0]


class ByJob(LoadScopeScheduling):
    _split_scope = staticmethod(job_of)


def pytest_xdist_make_scheduler(config, log):
    return ByJob(config, log) if config.option.dist == "loadscope" else None


def pytest_collection_modifyitems(config, items):
    def place(item):
        job = job_of(item.nodeid)
        return next((n for n, start in enumerate(ORDER) if job.startswith(start)), len(ORDER))

    if is_a_worker(config):
        items.sort(key=place)
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_protocol(item):
    is_forked = is_a_worker(item.config) and FORKS_ITS_KERNELS.match(item.nodeid)
    with forked_kernels() if is_forked else nullcontext():
        return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    if is_a_worker(item.config) and not item.nodeid.startswith(BEFORE_THE_ENGINE):
        compile_engine()


@cache
def compile_engine():
    """Or the first small trees would be grown in Python, and test no machine code."""
    from course_lib.engine import warm_up

    warm_up()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """nbval alone would pass a warning, a claim that fails, and a turn whose solution is wrong."""
    if not isinstance(item, IPyNbCell):
        return (yield)
    from tools.hygiene import warnings_in  # it takes seconds to import
    from tools.rehearsal import missed_claims, rehearsed

    cells = item.parent.nb.cells
    item.cell.source = rehearsed(cells, cells.index(item.cell))
    result = yield
    if found := warnings_in(item.test_outputs or []):
        item.raise_cell_error("The cell gave a warning", "\n".join(found))
    if missed := missed_claims(item.test_outputs or []):
        item.raise_cell_error("Claims did not hold", "\n".join(claim["text"] for claim in missed))
    return result


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report(collector):
    """Students do not install the large packages that only some tests import."""
    report = yield
    missing = report.failed and re.search(
        f"No module named '({CHECKS_GROUP})'", report.longreprtext
    )
    if missing and not os.environ.get("COURSE_REQUIRE_TOOLS"):
        reason = f"needs {missing[1]}: run `uv sync --group checks`"
        report.outcome, report.longrepr = "skipped", (str(collector.path), 1, reason)
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a missing tool must not turn into a quiet skip."""
    report = yield
    is_required = os.environ.get("COURSE_REQUIRE_TOOLS") and isinstance(report.longrepr, tuple)
    if report.skipped and is_required and TOOLS.search(reason := report.longrepr[2]):
        report.outcome, report.longrepr = "failed", f"COURSE_REQUIRE_TOOLS is set. {reason}"
    return report
