"""T5 with the new tokens: its loss, and the paths that it writes."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from logging import ERROR
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_model, save_file
from scipy.ndimage import gaussian_filter1d
from tokenizers import Tokenizer
from torch import Tensor, nn
from transformers import T5Config, T5Model
from transformers.utils import logging
from transformers.utils.hub import cached_file

from rendezvous.errors import ModelError
from rendezvous.files import atomic_rewrite
from rendezvous.research.paper.t5 import runs
from rendezvous.research.paper.t5.grid import AXIS_CELLS
from rendezvous.research.paper.t5.sequences import END, PAD, add_tokens, first_location
from rendezvous.research.paper.t5.settings import Settings

WRITING_BATCH = 32
# With `fast_start`: how many cells apart locations still look alike, and the scale that keeps the first
# outputs from being sure of themselves.
SMOOTH_CELLS = (1, 3, 10)
FAST_OUTPUT_SCALE = 1 / 8


class T5Network(nn.Module):
    """It lives on the GPU when there is one."""

    def __init__(self, t5: T5Model, tokenizer: Tokenizer, settings: Settings) -> None:
        super().__init__()
        self.t5, self.tokenizer, self.settings = t5, tokenizer, settings
        self.device = torch.device("cuda" if torch.cuda.is_available() else "cpu")
        self.to(self.device)
        self._scale = t5.config.d_model**-0.5
        # The tokens that it can write, in rising order.
        self._outputs = torch.arange(tokenizer.get_vocab_size(), device=self.device)
        if settings.fast_start:
            first = first_location(tokenizer)
            self._outputs = self._outputs[[END, *range(first, first + 2 * AXIS_CELLS)]]
            self._scale *= FAST_OUTPUT_SCALE
            t5.shared.requires_grad_(False)

    @classmethod
    def from_base(cls, settings: Settings, *, with_graph: bool, seed: int) -> T5Network:
        """The pretrained model, with random vectors for the new tokens."""
        depth = (
            dict.fromkeys(("num_layers", "num_decoder_layers"), settings.layers) if settings.layers else {}
        )
        try:
            with _quiet():
                config = T5Config.from_pretrained(settings.base, dropout_rate=settings.dropout)
                config.update({name: min(count, getattr(config, name)) for name, count in depth.items()})
                tokenizer = Tokenizer.from_file(str(cached_file(settings.base, runs.TOKENIZER)))
                t5 = T5Model.from_pretrained(settings.base, config=config, use_safetensors=True)
        except (OSError, ValueError) as error:
            cause = str(error).partition("\n")[0]
            raise ModelError(f'cannot load the T5 model "{settings.base}": {cause}') from error
        words = tokenizer.get_vocab_size()
        add_tokens(tokenizer, settings, with_graph=with_graph)
        t5.resize_token_embeddings(tokenizer.get_vocab_size(), mean_resizing=False)
        vectors = t5.shared.weight.detach()
        new = _new_vectors(len(vectors) - words, vectors.shape[1], settings.fast_start, seed)
        vectors[words:] = new * vectors[:words].std()
        return cls(t5, tokenizer, settings)

    @classmethod
    def from_folder(cls, folder: Path, settings: Settings) -> T5Network:
        t5 = T5Model(T5Config.from_json_file(folder / runs.CONFIG))
        load_model(t5, folder / runs.WEIGHTS)
        return cls(t5, Tokenizer.from_file(str(folder / runs.TOKENIZER)), settings)

    def save(self, folder: Path) -> None:
        with atomic_rewrite(folder / runs.CONFIG) as draft:
            self.t5.config.to_json_file(draft)
        with atomic_rewrite(folder / runs.TOKENIZER) as draft:
            self.tokenizer.save(str(draft), pretty=False)
        with atomic_rewrite(folder / runs.WEIGHTS) as draft:
            save_file({name: weight.detach() for name, weight in self.t5.named_parameters()}, draft)

    def loss(self, sources: Sequence[list[int]], targets: Sequence[list[int]]) -> Tensor:
        """The mean cross-entropy of the targets' tokens."""
        read, wanted = self._padded(sources), self._padded(targets)
        states = self.t5(
            input_ids=read,
            attention_mask=read != PAD,
            decoder_input_ids=self._padded([[PAD, *target[:-1]] for target in targets]),
            use_cache=False,
        ).last_hidden_state
        is_real = wanted != PAD
        classes = torch.searchsorted(self._outputs, wanted[is_real])
        return nn.functional.cross_entropy(self._logits(states[is_real]), classes)

    @torch.inference_mode()
    def write(self, sources: Sequence[list[int]]) -> list[list[int]]:
        """The likeliest next token, again and again, up to the length of the longest target."""
        self.eval()
        written: dict[int, list[int]] = {}
        order = sorted(range(len(sources)), key=lambda number: len(sources[number]))
        for first in range(0, len(order), WRITING_BATCH):
            batch = order[first : first + WRITING_BATCH]
            read = self._padded([sources[number] for number in batch])
            encoded = self.t5.encoder(input_ids=read, attention_mask=read != PAD)
            tokens, cache = [torch.full_like(read[:, :1], PAD)], None
            for _ in range(2 * (self.settings.landmarks + 2) + 1):
                step = self.t5(
                    encoder_outputs=encoded,
                    attention_mask=read != PAD,
                    decoder_input_ids=tokens[-1],
                    cache=cache,
                    use_cache=True,
                )
                cache = step.cache
                tokens.append(self._outputs[self._logits(step.last_hidden_state).argmax(-1)])
            written.update(zip(batch, torch.cat(tokens[1:], 1).tolist(), strict=True))
        return [written[number] for number in range(len(sources))]

    def _logits(self, states: Tensor) -> Tensor:
        """T5's output layer is its table of embeddings."""
        table = self.t5.shared.weight
        return nn.functional.linear(
            states * self._scale, table[self._outputs] if self.settings.fast_start else table
        )

    def _padded(self, sequences: Sequence[list[int]]) -> Tensor:
        longest = max(map(len, sequences))
        return torch.tensor([[*s, *[PAD] * (longest - len(s))] for s in sequences], device=self.device)


def _new_vectors(count: int, width: int, smooth: bool, seed: int) -> Tensor:
    """Noise of variance one. If `smooth`, the locations along an axis share a part, and neighbours more."""
    rng = np.random.default_rng(seed)
    vectors = rng.standard_normal((count, width))
    if smooth:
        parts = [
            gaussian_filter1d(rng.standard_normal((2, AXIS_CELLS, width)), cells, axis=1, mode="wrap")
            for cells in SMOOTH_CELLS
        ]
        blend = rng.standard_normal((2, 1, width)) + np.sum([part / part.std() for part in parts], axis=0)
        vectors[: 2 * AXIS_CELLS] = (blend / blend.std()).reshape(-1, width)
    return torch.from_numpy(vectors)


@contextmanager
def _quiet() -> Iterator[None]:
    """Without the list of weights that were left out on purpose."""
    verbosity = logging.get_verbosity()
    logging.set_verbosity(ERROR)
    logging.disable_progress_bar()  # type: ignore[no-untyped-call, unused-ignore]
    try:
        yield
    finally:
        logging.set_verbosity(verbosity)
