"""The lessons' exercises: one small checker, then a module a lesson."""
