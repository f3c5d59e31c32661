name: lmcore
channels:
  - conda-forge
dependencies:
  # conda-forge has no Numba for Python 3.15, so the libraries come through pip.
  - python=3.15
  - pip
  - pip:
      - -e .[test]
