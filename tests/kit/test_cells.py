import nbformat
from nbclient import NotebookClient

TRACEBACK, EMPTY = "Traceback", "mine is empty."
CELLS = [  # each cell, and what its error shows
    ("import lmcore as lm\nfrom lmcore.explore import source", None),
    ("corpus", TRACEBACK),
    ("corpus = lm.Corpus.from_text('', 'mine')", EMPTY),
    ("%pwd\nwords = corpus.text.split()", "needs `corpus`"),
    ("def count(): return len(words)\ncount()", EMPTY),
    ("corpsu", TRACEBACK),
    ("half = 1 / 0", TRACEBACK),
    ("half", TRACEBACK),
    ("def early():\n    words += 1\nearly()", TRACEBACK),
    ("words = )", "SyntaxError"),
    ("corpus = lm.Corpus.from_text('It ran.')", None),
    ("words = corpus.txet", TRACEBACK),
    ("words", TRACEBACK),
    ("del corpus\ncorpus", TRACEBACK),
]


def test_cell_monitor_repeats_advice_and_keeps_other_tracebacks():
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c, _ in CELLS])
    NotebookClient(notebook, allow_errors=True).execute()
    for cell, (code, expected) in zip(notebook.cells, CELLS):
        assert [output.output_type for output in cell.outputs] == ["error"] * bool(expected), code
        if expected:
            traceback = "\n".join(cell.outputs[0].traceback)
            assert expected in traceback and (TRACEBACK in traceback) == (expected == TRACEBACK), (
                traceback
            )
