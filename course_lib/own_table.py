"""From a CSV file of your own to the features and the target of a model: lecture 12's template."""

from course_lib.tables.own_table.csv_files import read_table
from course_lib.tables.own_table.new_rows import prepare_new_rows
from course_lib.tables.own_table.preparing import prepare_table
from course_lib.tables.own_table.targets import task_of

__all__ = ["prepare_new_rows", "prepare_table", "read_table", "task_of"]
