"""The engine behind the lessons' `Checker` and the labs' `Lab`."""
