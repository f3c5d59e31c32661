import pytest

from lmcore.cell_variables import find_cell_variables


@pytest.mark.parametrize(
    ("source", "assigned", "imported", "read"),
    [
        ("rows = [model.order for model in models]", "rows", "", "models"),
        ("rows = [model for model in models] + [model]", "rows", "", "models model"),
        ("[(total := n) for n in counts]", "total", "", "counts"),
        ("import a.b as c, d\nfrom e import f", "", "c d f", ""),
        ("def score(word):\n    return weights[word]", "score", "", "weights"),
        ("for word in words:\n    total += 1", "word total", "", "words total"),
        ("x = )", "", "", ""),
    ],
)
def test_find_cell_variables_follows_python_scopes(source, assigned, imported, read):
    expected = tuple(set(names.split()) for names in (assigned, imported, read))
    assert find_cell_variables(source) == expected
