from functools import partial

from tiktoken import Encoding

from benchmarks.measurement import Trial


def prepare_encoding(
    hex_pieces: list[str], pattern: str, batches: list[str], thread_count: int
) -> Trial:
    ranks = {bytes.fromhex(piece): rank for rank, piece in enumerate(hex_pieces)}
    encoding = Encoding("trained", pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
    return Trial(
        partial(encoding.encode_ordinary_batch, batches, num_threads=thread_count),
        lambda encoded: sum(map(len, encoded)),
    )
