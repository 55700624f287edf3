"""A tiny random T5, and two drawn towns with rows to train it on."""

import pytest
from json_lines import write_lines
from towns import draw_town

from rendezvous.evaluation.datasets import read_rows
from rendezvous.maps.cache import open_map

pytest.importorskip("transformers", reason="T5 needs the paper extra")

import torch
from tokenizers import Tokenizer, models, pre_tokenizers
from transformers import T5Config, T5Model

DRAWING = """
+-------------------+-------------------+-------------------+
| S                 |         k         |                 c |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |         m         |                   |
+-------------------+-------------------+-------------------+
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
|                   |                   |                   |
| b                 |         p         |                 T |
+-------------------+-------------------+-------------------+
"""
PLACES = {
    "c": {"amenity": "cafe"},
    "k": {"shop": "kiosk"},
    "m": {"tourism": "museum"},
    "b": {"amenity": "bank"},
    "p": {"amenity": "pharmacy"},
}
# Text, start, goal. The last two differ only in their start.
ROWS = [
    ("the cafe", "S", "c"),
    ("the bank", "S", "b"),
    ("the museum", "T", "m"),
    ("the pharmacy", "S", "p"),
    ("the nearest one", "S", "b"),
    ("the nearest one", "T", "c"),
]
GRAPH = ["embedding=8", "walks=1", "graph_epochs=1", "projection=4", "clusters=5"]
SYSTEMS = ("t5", "t5-graph")


class City:
    def __init__(self, folder, origin):
        self.town = draw_town(folder / "town.osm", DRAWING, PLACES, origin=origin)
        self.map, self.data = open_map(self.town.path), folder / "rows.json"
        self.records = [
            {"content": text, "rvs_start_point": self.town.at(start), "rvs_goal_point": self.town.at(goal)}
            for text, start, goal in ROWS
        ]
        self.rows = read_rows(write_lines(self.data, self.records))


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return City(tmp_path_factory.mktemp("home"), (48.0, 11.0))


@pytest.fixture(scope="module")
def abroad(tmp_path_factory):
    return City(tmp_path_factory.mktemp("abroad"), (-33.0, -70.0))


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """The settings for one short epoch of a random T5 that is saved as the pretrained ones are."""
    folder = tmp_path_factory.mktemp("tiny")
    words = ["<pad>", "</s>", "<unk>", *sorted({word for text, _, _ in ROWS for word in text.split()})]
    tokenizer = Tokenizer(models.WordLevel({word: number for number, word in enumerate(words)}, "<unk>"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(folder / "tokenizer.json"))
    torch.manual_seed(0)
    config = T5Config(vocab_size=len(words), d_model=24, d_kv=8, d_ff=32, num_layers=1, num_heads=3)
    model = T5Model(config)
    # As in a pretrained T5, the embeddings are far larger than the other weights.
    model.shared.weight.data *= 10
    model.save_pretrained(folder)
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield [f"base={folder}", "seeds=1", "landmarks=1", "epochs=1", "held_out=0", *GRAPH]
    torch.set_num_threads(threads)


def options(changes):
    return [word for change in changes for word in ("--set", change)]


def train_command(city, output, changes, *more):
    return ["paper", "train", city.data, "--map", city.town.path, "-o", output, *options(changes), *more]


def weights(folder):
    return (folder / "weights.safetensors").read_bytes()
