"""Find near-duplicate spam and off-topic rows among sentence embeddings, with no labels and nothing to tune.

The texts are the definitions of WordNet 3.0 (Princeton University), which Debian's wordnet-base package installs.
The embeddings are from all-MiniLM-L6-v2, whose ONNX weights (90 MB) are downloaded on the first run.
"""

import argparse
import time
from pathlib import Path

import numpy as np
import onnxruntime
from huggingface_hub import hf_hub_download
from sklearn.cluster import KMeans
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import NearestNeighbors
from tokenizers import Padding, Tokenizer

import inlier

MODEL = "Xenova/all-MiniLM-L6-v2"
# WordNet's numbers for its files of nouns about people and about places.
PEOPLE, PLACES = 18, 15
HONEST_ROWS, PLANTED_ROWS = 5000, 150
SPAM = [
    "a lucky winner who can claim a free {} today by clicking the link below",
    "buy cheap {} online now with free shipping and the best price guaranteed",
    "someone who earns thousands a week from home with this one simple {} trick",
]
# Three of the methods draw at random, so the figures are averages over several orders of the rows.
SHUFFLES = 5
BATCH_TEXTS, SHOWN_TEXTS = 64, 3


def read_definitions(nouns, topic):
    """A line of WordNet holds an offset, the topic's number, more fields, a bar, the definition and any examples."""
    entries = [line for line in nouns.read_text().splitlines() if not line.startswith(" ")]
    return sorted({line.split("|")[1].split(";")[0].strip() for line in entries if int(line.split()[1]) == topic})


def embed(texts):
    """Unit vectors, each the mean of its text's token states. Texts of like length are batched, to pad less."""
    tokenizer = Tokenizer.from_pretrained(MODEL)
    tokenizer.padding = Padding()
    encoder, model = tokenizer.compile(), onnxruntime.InferenceSession(hf_hub_download(MODEL, "onnx/model.onnx"))
    order, sums = np.argsort([len(text) for text in texts]), []
    for batch in np.array_split(order, len(texts) // BATCH_TEXTS + 1):
        tokens = encoder.encode_batch([texts[row] for row in batch])
        ids, mask = np.array([t.ids for t in tokens]), np.array([t.attention_mask for t in tokens])
        (states,) = model.run(None, {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)})
        sums.append(states.sum(axis=1, where=mask[..., None] == 1))
    X = np.vstack(sums)[np.argsort(order)]
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def neighbour_distance(k):
    return lambda X: NearestNeighbors(n_neighbors=k).fit(X).kneighbors()[0][:, -1]


METHODS = {
    "inlier": lambda X: inlier.mean(X).scores,
    **{f"neighbour {k}": neighbour_distance(k) for k in (1, 5, 10, 20)},
    "IsolationForest": lambda X: -IsolationForest(random_state=0).fit(X).score_samples(X),
    "k-means": lambda X: KMeans(20, random_state=0).fit_transform(X).min(axis=1),
}


def measure(method, X, kinds):
    """The method's AUC on each kind of planted row, and its time."""
    start = time.perf_counter()
    scores = method(X)
    seconds = time.perf_counter() - start
    pairs = [np.isin(kinds, ["honest", kind]) for kind in ("spam", "off topic")]
    return [*(roc_auc_score(kinds[rows] != "honest", scores[rows]) for rows in pairs), seconds]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("wordnet", nargs="?", type=Path, default="/usr/share/wordnet", help="the folder of data.noun")
    nouns = parser.parse_args().wordnet / "data.noun"
    if not nouns.is_file():
        parser.error(f"{nouns} is missing. Install wordnet-base, or pass the folder of WordNet's database files.")

    rng = np.random.default_rng(0)
    honest = rng.choice(read_definitions(nouns, PEOPLE), HONEST_ROWS, replace=False).tolist()
    off_topic = rng.choice(read_definitions(nouns, PLACES), PLANTED_ROWS, replace=False).tolist()
    words = rng.choice([word for text in honest for word in text.split() if len(word) > 4], PLANTED_ROWS)
    spam = [rng.choice(SPAM).format(word) for word in words]
    texts = np.array(honest + spam + off_topic)
    kinds = np.repeat(["honest", "spam", "off topic"], [HONEST_ROWS, PLANTED_ROWS, PLANTED_ROWS])
    X = embed(texts.tolist())

    print(f"{HONEST_ROWS:,} definitions of people from WordNet (Princeton University), and among them")
    print(f"{PLANTED_ROWS} near-copies of {len(SPAM)} advertisements and {PLANTED_ROWS} definitions of places.\n")
    print("AUC is the chance that a planted row scores above an honest one: 1 is perfect and 0.5 is a guess.\n")
    print(f"{'':<16}{'spam':>10}{'off topic':>10}{'seconds':>10}")
    orders = [rng.permutation(len(X)) for _ in range(SHUFFLES)]
    for name, method in METHODS.items():
        figures = np.mean([measure(method, X[order], kinds[order]) for order in orders], axis=0)
        print(f"{name:<16}" + "".join(f"{figure:>10.3f}" for figure in figures))

    scores = inlier.mean(X).scores
    ranking = np.argsort(-scores)
    for kind in ("spam", "off topic", "honest"):
        print(f"\nThe most suspect {kind} texts, with their ranks among all and their scores:")
        for rank in np.flatnonzero(kinds[ranking] == kind)[:SHOWN_TEXTS]:
            print(f"{rank + 1:5}{scores[ranking[rank]]:6.1f}  {texts[ranking[rank]][:90]}")


if __name__ == "__main__":
    main()
