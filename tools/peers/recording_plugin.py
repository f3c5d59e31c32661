"""The pytest plugin of `python -m tools.peers record`: run only the tests that call a peer."""

from collections import defaultdict

import pytest

from tools.peers import records


def pytest_configure(config: pytest.Config) -> None:
    config.stash[records.IS_RECORDING] = True


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(
    session: pytest.Session, config: pytest.Config, items: list[pytest.Item]
) -> None:
    selected = [item for item in items if "peers" in getattr(item, "fixturenames", ())]
    config.hook.pytest_deselected(items=[item for item in items if item not in selected])
    items[:] = selected
    # Only a complete collection shows which tests no longer exist.
    if config.args == ["tests"] and not session.testsfailed:
        delete_unused_records(selected)


def delete_unused_records(tests: list[pytest.Function]) -> None:
    case_ids_by_path = defaultdict(set)
    for test in tests:
        case_ids_by_path[records.get_record_path(test)].add(records.get_case_id(test))
    for path in list(records.RECORDS_DIRECTORY.rglob("*.json")):
        cases = records.read_records(path)
        if used_case_ids := case_ids_by_path[path] & cases.keys():
            records.write_records(path, {case_id: cases[case_id] for case_id in used_case_ids})
        else:
            path.unlink()
