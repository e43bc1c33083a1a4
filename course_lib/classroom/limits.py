"""Every limit that grading applies. docs/grader.md explains them."""

from dataclasses import dataclass

MEGABYTE = 2**20
MAX_ZIP_BYTES = 2048 * MEGABYTE  # unpacked
MAX_ZIP_ENTRIES = 50_000
MAX_NOTEBOOK_BYTES = 300 * MEGABYTE
MAX_CODE_CHARACTERS = 500_000
MAX_WRITTEN_CHARACTERS = 20_000
MAX_RESULT_BYTES = 8 * MEGABYTE
MAX_SCRATCH_BYTES = 256 * MEGABYTE
MAX_PROCESSES = 32
MAX_THREADS = 512  # in a container, of all its processes together
MAX_TRIALS = 20  # of one answer, while the cells run
MAX_SECOND_TRIALS = 3  # of one answer, with the solution standing in for earlier ones
GRADESCOPE_MINUTES = 10  # its default time-out

# In multiples of the time limit, summed over an answer's cases. The self-check has half as many.
ALL_CASES = 3

# In multiples of the time limit, summed over a notebook's cells.
SKIP_SCRATCH_AFTER = 5
SKIP_EVERYTHING_AFTER = 15


@dataclass(frozen=True)
class Limits:
    """The limits that an instructor can change."""

    seconds: float = 20  # for each cell, and for each case
    megabytes: int = 2048
