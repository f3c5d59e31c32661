"""Run other implementations on Python 3.12, for tests and benchmarks. See docs/peers.md."""
