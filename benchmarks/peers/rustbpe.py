from rustbpe import Tokenizer

from benchmarks.measurement import Trial


def prepare_training(batches: list[str], test: str, vocab_size: int, pattern: str) -> Trial:
    def train_model() -> Tokenizer:
        model = Tokenizer()
        model.train_from_iterator(iter(batches), vocab_size, pattern=pattern)
        return model

    return Trial(train_model, lambda model: len(model.encode(test)))
