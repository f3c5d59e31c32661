"""GPT-2's forward pass in NumPy, and an n-gram model over the same tokens."""

from lmcore.transformer.arithmetic_coding import compress_text, decompress_text, narrow_intervals
from lmcore.transformer.gpt2 import GPT2
from lmcore.transformer.language_model import END_OF_TEXT, SubwordLanguageModel
from lmcore.transformer.network import apply_block, compute_attention, compute_logits, run_network
from lmcore.transformer.speculative import decode_speculatively, verify_drafts
from lmcore.transformer.subword_ngram import SubwordNgramModel
