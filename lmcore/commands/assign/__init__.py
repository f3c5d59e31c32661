"""Add a lab to an nbgrader course. nbgrader's own commands then release it and grade it."""
