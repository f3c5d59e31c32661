"""Take a generated class from each site's download to its gradebook, and verify every mark.

Run `python -m benchmarks.grading [STUDENT_COUNT]`, with the `grading` extra installed.
"""

import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from random import Random

from tools import course_sites
from tools.submissions import LAB, build_special_submissions, check, sample_submission


@contextmanager
def measure_time(label: str) -> Iterator[None]:
    start_time, start_times = time.perf_counter(), os.times()
    yield
    cpu_seconds = sum(os.times()[2:4]) - sum(start_times[2:4])  # Of the commands and their kernels
    elapsed_seconds = time.perf_counter() - start_time
    print(f"{label}: {elapsed_seconds:.0f} s, and {cpu_seconds:.0f} s of CPU", flush=True)


def main(student_count: int = 120) -> int:
    rng = Random(0)
    submissions = build_special_submissions()
    submissions += [sample_submission(rng) for _ in range(student_count - len(submissions))]
    students = course_sites.enrol_students(submissions[:student_count])
    totals = [student.submission.compute_total() for student in students]
    print(f"{len(students)} students of {LAB}, on {check.corpus.title}.")
    print(f"{totals.count(None)} get no mark, and there are {len(set(totals) - {None})} totals.")
    discrepancy_count = 0
    with tempfile.TemporaryDirectory() as directory:
        canvas_course, moodle_course = Path(directory, "canvas"), Path(directory, "moodle")
        course_sites.release_lab(canvas_course, seed=20270104)
        canvas_course.copy(moodle_course)
        courses = {"canvas": canvas_course, "moodle": moodle_course}
        for site, course in courses.items():
            with measure_time(f"collect ({site})"):
                course_sites.collect_class(course, site, students)
        with measure_time("autograde"):
            course_sites.run_module(canvas_course, "nbgrader", "autograde", LAB)
        course_sites.mark_written_answers(canvas_course, students)
        course_sites.copy_autograded_results(canvas_course, moodle_course)
        for site, course in courses.items():
            with measure_time(f"export ({site})"):
                course_sites.export_class(course, site, students)
            discrepancies = course_sites.find_discrepancies(course, site, students)
            print(*discrepancies, f"{site}: {len(discrepancies)} discrepancies", sep="\n")
            discrepancy_count += len(discrepancies)
    return int(discrepancy_count > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
