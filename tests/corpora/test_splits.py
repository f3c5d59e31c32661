"""Files that are named for splits are used as the splits, or asked about. They are never pooled."""

import pytest

import lmcore as lm


def write_directory(root, names):
    for i, name in enumerate(names.split()):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(f"w{i} NOUN\nran VERB\nhome ADV\n\n" * 10)
    return lm.load(root)


@pytest.mark.parametrize(
    "names",
    [
        "train testa testb",
        "eng.train eng.testa eng.testb",
        "train.tsv devel.tsv test.tsv",
        "TRAIN.CSV Valid.csv Test.csv",
        "train/1.conll dev/1.conll test/1.conll",
        "trainset.txt devset.txt testset.txt",
        "nerTrain.bio nerDev.bio nerTest.bio",
        "train1.txt test-a.txt test-b.txt",
        "train-test/train.txt train-test/val.txt train-test/test.txt",
    ],
)
def test_tagged_uses_named_splits(tmp_path, names):
    (tmp_path / "notes.txt").write_text("We tagged these in week nine.")
    corpus = write_directory(tmp_path, names)
    for i, split in enumerate(["train", "dev", "test"]):
        assert [sentence[0][0] for sentence in corpus.tagged(split)] == [f"w{i}"] * 10


@pytest.mark.parametrize(
    "names",
    [
        "train.txt test.txt all.txt",
        "train.txt eval.txt",
        "data.conll test.conll",
        "train_dev.txt test.txt",
        "train/a.txt test/train.txt dev/b.txt",
        "engtrain.txt engtest.txt",
    ],
)
def test_tagged_rejects_ambiguous_split_names(tmp_path, names):
    corpus = write_directory(tmp_path, names)
    with pytest.raises(lm.InputError, match="Which split is"):
        corpus.tagged("train")
    assert len(corpus.tagged()) == 10 * len(names.split())


@pytest.mark.parametrize("names", ["a.txt b.txt", "train1.txt train2.txt", "devon.txt latest.txt"])
def test_tagged_splits_unnamed_files_by_index(tmp_path, names):
    assert [s[0][0] for s in write_directory(tmp_path, names).tagged("test")] == ["w0", "w1"]


def test_load_rejects_unreadable_split(tmp_path):
    (tmp_path / "test.txt").write_text("It ran home.")
    with pytest.raises(lm.InputError, match="test.txt"):
        write_directory(tmp_path, "train.txt").tagged("test")
