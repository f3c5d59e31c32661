"""The lessons' explorers: one small kit, then a module a lesson."""

import gc

from IPython.core.getipython import get_ipython

from lmcore.explore.kit import lesson_corpus, numbers, own_text, save, source
from lmcore.explore.kit.cells import install_cell_monitor
from lmcore.explore.kit.lifetime import register_output_hooks

__all__ = ["lesson_corpus", "numbers", "own_text", "save", "source"]
# A corpus is many small lists, which Python by default searches for cycles again and again.
GC_THRESHOLD = 100_000, 20

if _shell := get_ipython():
    install_cell_monitor(_shell)
    register_output_hooks(_shell)
    gc.set_threshold(*GC_THRESHOLD)
