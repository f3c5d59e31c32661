"""A student's progress through the exercises, read from the saved notebooks."""

from lmcore.course_progress.report import show_progress

__all__ = ["show_progress"]
