"""The sentence encoder, and training and scoring PyTorch classifiers."""

from importlib import import_module

from harness import job

ENCODER = {"peers": ["sentence-transformers"]}
NETWORK = {"peers": ["snorkel"], "sizes": (100, 20_000)}


def embedding(side, texts):
    if side == "freedive":
        from freedive.features import embed

        return lambda: embed(texts, "Xenova/all-MiniLM-L6-v2")
    from sentence_transformers import SentenceTransformer

    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2", device="cpu")
    return lambda: model.encode(texts)


@job("embed, short texts", sizes=(10, 1_000), **ENCODER)
def embed_short(side, size):
    from texts import real

    return embedding(side, real(size))


@job("embed, long texts", sizes=(10, 200), **ENCODER)
def embed_long(side, size):
    from texts import read

    return embedding(side, list(dict.fromkeys(read("imdb")[0]))[:size])


def network(side, size, n_slices=0):
    """Return a classifier of 256 features, with one hidden layer, and its loader."""
    import numpy as np
    import torch

    library = import_module(f"{side}.classification")
    torch.manual_seed(0)
    features = torch.randn(size, 256)
    data = library.DictDataset.from_tensors(features, (features[:, 0] > 0).long(), "train")
    body = torch.nn.Sequential(torch.nn.Linear(256, 64), torch.nn.ReLU())
    if n_slices:
        members = np.rec.fromarrays((features.T[1 : 1 + n_slices] > 1).long().numpy())
        slicing = import_module(f"{side}.slicing")
        model = slicing.SliceAwareClassifier(body, 64, list(members.dtype.names))
        return model, model.make_slice_dataloader(data, members, batch_size=64, shuffle=True)
    pool = torch.nn.ModuleDict({"body": body, "head": torch.nn.Linear(64, 2)})
    path = [
        library.Operation("body", [("_input_", "input_data")]),
        library.Operation("head", ["body"]),
    ]
    model = library.MultitaskClassifier([library.Task("task", pool, path)])
    return model, library.DictDataLoader(data, batch_size=64, shuffle=True)


def training(side, model, loader):
    trainer = import_module(f"{side}.classification").Trainer(progress_bar=False)
    return lambda: trainer.fit(model, [loader])


@job("Trainer, one task", target=1, **NETWORK)
def train(side, size):
    return training(side, *network(side, size))


@job("Trainer, five slices", target=1, **NETWORK)
def train_slices(side, size):
    return training(side, *network(side, size, n_slices=5))


@job("SliceAwareClassifier.score_slices", **NETWORK)
def score_slices(side, size):
    model, loader = network(side, size, n_slices=5)
    return lambda: model.score_slices([loader])
