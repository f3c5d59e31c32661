"""Two published hidden Markov models, small enough to compute by hand."""

from lmcore.tagging.hmm import HMM

DIARY = [int(cones) for cones in "233232322313311121113121112332322"]


def ice_cream() -> HMM:
    """Create Eisner's initial model of the weather and the ice-cream cones in `DIARY`.

    Returns
    -------
    HMM
        A model with the states "cold" and "hot", the symbols 1, 2 and 3, and an end state.

    References
    ----------
    J. Eisner, "An interactive spreadsheet for teaching the forward-backward algorithm", 2002.

    Examples
    --------
    >>> from lmcore.tagging.examples import ice_cream
    >>> ice_cream().viterbi([3, 3, 1, 1])
    ['hot', 'hot', 'cold', 'cold']
    """
    return HMM(
        start={"cold": 0.5, "hot": 0.5},
        transitions={"cold": {"cold": 0.8, "hot": 0.1}, "hot": {"cold": 0.1, "hot": 0.8}},
        emissions={"cold": {1: 0.7, 2: 0.2, 3: 0.1}, "hot": {1: 0.1, 2: 0.2, 3: 0.7}},
        end={"cold": 0.1, "hot": 0.1},
    )


def janet() -> HMM:
    """Create Jurafsky and Martin's excerpt of a Wall Street Journal tagger.

    Returns
    -------
    HMM
        A model with seven Penn tags and the five words of "Janet will back the bill".

    References
    ----------
    D. Jurafsky and J. H. Martin, "Speech and Language Processing", 3rd edition draft.

    Examples
    --------
    >>> from lmcore.tagging.examples import janet
    >>> janet().viterbi(["the", "bill"])
    ['DT', 'NN']
    """
    return HMM(
        start=[0.2767, 0.0006, 0.0031, 0.0453, 0.0449, 0.0510, 0.2026],
        transitions={
            "NNP": [0.3777, 0.0110, 0.0009, 0.0084, 0.0584, 0.0090, 0.0025],
            "MD": [0.0008, 0.0002, 0.7968, 0.0005, 0.0008, 0.1698, 0.0041],
            "VB": [0.0322, 0.0005, 0.0050, 0.0837, 0.0615, 0.0514, 0.2231],
            "JJ": [0.0366, 0.0004, 0.0001, 0.0733, 0.4509, 0.0036, 0.0036],
            "NN": [0.0096, 0.0176, 0.0014, 0.0086, 0.1216, 0.0177, 0.0068],
            "RB": [0.0068, 0.0102, 0.1011, 0.1012, 0.0120, 0.0728, 0.0479],
            "DT": [0.1147, 0.0021, 0.0002, 0.2157, 0.4744, 0.0102, 0.0017],
        },
        emissions={
            "NNP": {"Janet": 0.000032, "the": 0.000048},
            "MD": {"will": 0.308431},
            "VB": {"will": 0.000028, "back": 0.000672, "bill": 0.000028},
            "JJ": {"back": 0.000340},
            "NN": {"will": 0.000200, "back": 0.000223, "bill": 0.002337},
            "RB": {"back": 0.010446},
            "DT": {"the": 0.506099},
        },
        excerpt=True,
    )
