"""The peers' trials, which run on Python 3.12. Each topic's module describes their settings."""
