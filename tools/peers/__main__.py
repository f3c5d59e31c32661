"""Install the peers, or record their answers for the tests. See docs/peers.md."""

import argparse
import os
import subprocess
import sys

from tools.peers import environment


def install_peers(names: list[str]) -> None:
    os.nice(10)  # KenLM compiles for several minutes.
    for name in names:
        print(f"Installing {environment.ENVIRONMENTS_DIRECTORY / name}", flush=True)
        try:
            environment.install_environment(name)
        except (subprocess.CalledProcessError, FileNotFoundError) as error:
            sys.exit(f"{error}\nInstall the build requirements in docs/peers.md, and run it again.")


def record_answers(pytest_arguments: list[str]) -> int:
    command = [sys.executable, "-m", "pytest", "-p", "tools.peers.recording_plugin"]
    return subprocess.run([*command, *pytest_arguments], cwd=environment.REPOSITORY_ROOT).returncode


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m tools.peers", description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("install", help="create or upgrade environments in .peers/").add_argument(
        "environments",
        nargs="*",
        choices=sorted(path.stem for path in environment.REQUIREMENTS_DIRECTORY.glob("*.txt")),
        help=f"default: {' '.join(environment.STANDARD_ENVIRONMENTS)}",
    )
    commands.add_parser("record", help="run the peers, and rewrite their records").add_argument(
        "tests", nargs="*", default=["tests"], help="pytest paths or node ids (default: tests)"
    )
    options = parser.parse_args()
    if options.command == "install":
        install_peers(options.environments or environment.STANDARD_ENVIRONMENTS)
    else:
        sys.exit(record_answers(options.tests))


if __name__ == "__main__":
    main()
