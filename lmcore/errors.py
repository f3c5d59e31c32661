"""Exceptions for invalid input, as opposed to a bug in the code."""


class InputError(ValueError):
    """A `ValueError` for invalid input. A notebook shows its message with no traceback.

    Examples
    --------
    >>> import lmcore as lm
    >>> try:
    ...     lm.NaiveBayes(k=-1)
    ... except lm.InputError as error:
    ...     print(str(error)[:18])
    k must be a number
    """

    def _render_traceback_(self) -> list[str]:
        # IPython shows this in place of a traceback, which would bury the advice.
        return [str(self)]


class ShapeError(InputError, TypeError):
    """Input of the wrong form, such as a string where a list of sentences belongs."""
