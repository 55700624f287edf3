"""The scorer's network: the words around each mention set the weights of a small network over its geometry.

It never learns which way north is. The text attaches its direction words to mentions, and the geometry's
vectors reach it only as their agreement with those, so a clue learned for one direction holds for all.

This is also what runs when locating, as the graphs that exporting.py makes of `read` and `score`. There each
operation costs more than its arithmetic, so the code prefers one product with a constant to several steps.
Sizes in comments: B texts, T tokens, P phrases, R referents (of all the texts), C candidates. A lone text has
no axis B, and no padding.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.model_file import PADDING, UNKNOWN
from rendezvous.training.recipe import Shape

INPUTS = ("words", "tokens", "spans", "phrases", "stated", "owners", "pairs", "own")
ABSENT = -1e4
FARTHEST_GAP = 14
PAIR_SCALARS, OWN_SCALARS = len(FEATURES["pair_scalars"]), len(FEATURES["own_scalars"])
OWN_WIDTH = OWN_SCALARS + 2 * len(FEATURES["own_vectors"])
# These vectors keep their length, to be compared with stated distances. The others are headings.
MEASURES = ("pair kilometres", "pair blocks", "pair steps")
# How a vector's (x, y) is multiplied by a direction's (east, north). Only "along" keeps its sign.
PRODUCTS = {"along": [[1, 0], [0, 1]], "across": [[0, 1], [-1, 0]], "mirrored": [[1, 0], [0, -1]]}
DISTANCE_AGREEMENTS = 8
# The largest layers are fitted in this type. A processor without it would emulate it, many times slower.
QUICK = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float


def _vectors(features: Mapping[str, Sequence[str]]) -> list[str]:
    return [f"{part} {name}" for part in ("pair", "own") for name in features[f"{part}_vectors"]]


def agreements(features: Mapping[str, Sequence[str]]) -> list[tuple[str, str]]:
    """The agreements with a stated direction: each a product and a heading."""
    return [(product, name) for product in PRODUCTS for name in _vectors(features) if name not in MEASURES]


def _projections() -> Tensor:
    """[5, projection, vector, 2]: what the parts of a direction and its unit, and 1, take of the vectors."""
    vectors, headed = _vectors(FEATURES), agreements(FEATURES)
    kilometres, blocks, steps = map(vectors.index, MEASURES)
    table = torch.zeros(5, len(headed) + 6, len(vectors), 2)
    for row, (product, name) in enumerate(headed):
        table[:2, row, vectors.index(name)] = torch.tensor(PRODUCTS[product]).T
    table[2:4, -6, blocks] = table[2:4, -5, steps] = torch.eye(2)
    table[4, -4:-2, blocks], table[4, -2:, kilometres] = torch.eye(2), 1000 * torch.eye(2)
    return table


PROJECTIONS, HEADINGS = _projections(), len(agreements(FEATURES)) // len(PRODUCTS)
ALONG_GRID = agreements(FEATURES).index(("along", "pair grid"))
# What nearness in the text adds to each of a link's outputs, by its gap.
NEARNESS = torch.outer(
    1 - 0.2 * torch.arange(-FARTHEST_GAP, FARTHEST_GAP + 1).abs(), torch.tensor([0.0, 0, 1, 1])
)
LINK_GAINS = torch.tensor([1.0, 2, 2, 2])
# Blocks along the stated direction, counted in two ways, and then blocks by both axes of the grid.
BLOCK_COUNTS = torch.tensor([[1.0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 1, 1]])
# A stated distance is compared with one measure of metres and three of blocks. For each, from a phrase's
# (is_metres, is_blocks, log_metres, blocks, 1): the stated amount, the scale of the difference, and whether
# each of its two agreements counts.
IN_METRES, IN_BLOCKS = torch.tensor([1.0, 0, 0, 0]), torch.tensor([0.0, 1, 1, 1])
COMPARISONS = torch.zeros(5, 4, 4)
COMPARISONS[2, 0], COMPARISONS[3, 0] = IN_METRES, IN_BLOCKS
COMPARISONS[3, 1], COMPARISONS[4, 1] = IN_BLOCKS / 2, IN_METRES / 1.5 + IN_BLOCKS
COMPARISONS[0, 2:], COMPARISONS[1, 2:] = IN_METRES, IN_BLOCKS
# A difference agrees by 1 / (1 + difference² / PEAK).
PEAKS = (IN_METRES / 50 + IN_BLOCKS / 3)[:, None]
COMPARISONS[:, 3] *= PEAKS.T
# The columns of the weights are both agreements of the metres, and then those of the blocks.
AGREEMENT_ORDER = torch.tensor([*range(-3 * HEADINGS, 0), 0, 2, 3, 4, 1, 5, 6, 7]) + 3 * HEADINGS


def _columns(values: Tensor, table: str, *names: str) -> Tensor:
    return values.index_select(-1, torch.tensor([FEATURES[table].index(name) for name in names]))


def _selector(table: str, name: str, width: int) -> Tensor:
    """[1, width]: the row that picks one column."""
    return torch.eye(width)[FEATURES[table].index(name), None]


def _plus_product(bias: Tensor, left: Tensor, right: Tensor) -> Tensor:
    """It is one operation for a lone text."""
    return torch.addmm(bias, left, right) if left.dim() == right.dim() == 2 else bias + left @ right


def _rows(table: Tensor, index: Tensor) -> Tensor:
    """`table` [B, T, D] at `index` [B, P, N], as [B, P, N, D]."""
    if table.dim() == 2:
        return functional.embedding(index, table)
    return functional.embedding(
        index + table.shape[1] * torch.arange(len(table))[:, None, None], table.flatten(0, 1)
    )


class Reader(nn.Module):
    """Reads the text: a state for each phrase, and the direction and distance that are said of it."""

    def __init__(self, word_count: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.embedding = nn.Embedding(word_count, shape.word, padding_idx=PADDING)
        nn.init.normal_(self.embedding.weight[PADDING + 1 :], std=0.3)
        width = shape.word + len(FEATURES["tokens"])
        between = shape.dropout if shape.layers > 1 else 0
        self.lstm = nn.LSTM(width, shape.memory, shape.layers, bidirectional=True, dropout=between)
        self.dropout = nn.Dropout(shape.dropout)
        self.phrase = nn.Linear(4 * shape.memory + len(FEATURES["phrases"]), shape.phrase)
        self.attend = nn.Linear(2 * shape.memory, 1)
        self.whole = nn.Linear(2 * shape.memory + len(FEATURES["phrases"]), shape.phrase)
        self.link_ends = nn.Linear(shape.phrase, 2 * shape.link)
        self.link_gap = nn.Embedding(2 * FARTHEST_GAP + 1, shape.link)
        nn.init.normal_(self.link_gap.weight, std=0.2)
        self.link_between = nn.Linear(5, shape.link)
        self.link_out = nn.Linear(shape.link, 4)
        self.mix = nn.Linear(2 * shape.phrase + shape.link + 3, shape.phrase)

    def forward(
        self, words: Tensor, tokens: Tensor, spans: Tensor, phrases: Tensor, stated: Tensor
    ) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """The text's state [B, 1, D]; the phrases' states, directions [B, P, 2] and distances [B, P, 4]."""
        is_batch = words.dim() == 2
        states = self._states(words, tokens)
        own = self.phrase(torch.cat([_rows(states, spans).flatten(spans.dim() - 1), phrases], -1)).relu()
        # A bias would not change the softmax.
        heeded = self.attend.weight @ states.mT
        if is_batch:
            heeded = heeded.masked_fill(words[:, None] == PADDING, ABSENT)
        whole = self.whole(torch.cat([heeded.softmax(-1) @ states, phrases.sum(-2, True) / 4], -1)).relu()

        is_direction = _columns(phrases, "phrases", "is_direction")
        pauses = _columns(tokens, "tokens", "after_stop", "after_comma")
        links, outputs = self._links(own, pauses, spans, is_direction)
        heed, sign, aim, measure = (outputs[..., column] for column in range(4))
        if is_batch:
            is_phrase = phrases.abs().sum(2, True) > 0
            heed = heed.masked_fill(~is_phrase.mT, ABSENT)
        heard = (heed.softmax(-1).unsqueeze(-2) @ links).squeeze(-2)

        heading, amount = stated.split_with_sizes([2, 2], -1)
        direction = torch.where(is_direction > 0, heading, (aim.sigmoid() * sign.tanh()) @ heading)
        length = _length(direction, 1e-4)
        weight = measure.clamp(max=20).exp()
        by_unit = weight @ _columns(phrases, "phrases", "is_metres", "is_blocks")
        total = _plus_product(torch.ones(2), by_unit, torch.ones(2, 2))
        sureness = by_unit / total
        distance = torch.cat([sureness, weight @ amount / (by_unit + 1e-4 * total)], -1)

        mixed = torch.cat([own, whole.expand_as(own), heard, length.clamp(max=1), sureness], -1)
        own = own + self.mix(mixed).relu()
        return whole, own * is_phrase if is_batch else own, direction / length.clamp(min=1), distance

    def _states(self, words: Tensor, tokens: Tensor) -> Tensor:
        if self.training:
            is_dropped = torch.rand_like(tokens[..., 0]) < self.shape.word_dropout
            words = words.masked_fill(is_dropped & (words != PADDING), UNKNOWN)
        inputs = torch.cat([self.dropout(self.embedding(words)), tokens], -1)
        if words.dim() == 1:
            # It ends in a token of padding, as every text of a batch does.
            states: Tensor = self.lstm(functional.pad(inputs, (0, 0, 0, 1)))[0][:-1]
        else:
            with torch.autocast("cpu", enabled=self.training and QUICK is torch.bfloat16):
                states = self.lstm(inputs.transpose(0, 1))[0]
            states = self.dropout(states.float().transpose(0, 1))
        return states

    def _links(
        self, own: Tensor, pauses: Tensor, spans: Tensor, is_direction: Tensor
    ) -> tuple[Tensor, Tensor]:
        """From each phrase to each other: the link's state [B, P, P, D], and its outputs [B, P, P, 4]."""
        first, last = spans.split_with_sizes([1, 1], -1)
        after = (first.mT - last).clamp(0, FARTHEST_GAP)
        gap = after - after.mT + FARTHEST_GAP
        counted = torch.cat([_rows(pauses.cumsum(-2), first), is_direction.cumsum(-2).unsqueeze(-2)], -1)
        between = (counted.transpose(-3, -2) - counted).clamp(-2, 2)
        sizes, signs = self.link_between.weight.T.split_with_sizes([3, 2])
        between = torch.cat([between.abs(), between], -1) @ torch.cat(
            [sizes, signs[:1], 0 * signs[:1], signs[1:]]
        )
        width = self.link_gap.weight.shape[1]
        source, target = self.link_ends(own).unsqueeze(-2).split_with_sizes([width, width], -1)
        by_gap = functional.embedding(gap, self.link_gap.weight + self.link_between.bias)
        links = (source + target.transpose(-3, -2) + by_gap + between).relu()
        bias = functional.embedding(gap, NEARNESS + LINK_GAINS * self.link_out.bias)
        return links, links @ (self.link_out.weight.T * LINK_GAINS) + bias


class Network(nn.Module):
    """Gives logits for each candidate, and then for "elsewhere" and "nowhere"."""

    def __init__(self, word_count: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.reader = Reader(word_count, shape)
        hidden = shape.hidden
        self.fixed = nn.Linear(PAIR_SCALARS, hidden, bias=False)
        self.agreed = nn.Linear(len(PRODUCTS) * HEADINGS + DISTANCE_AGREEMENTS, hidden, bias=False)
        self.second = nn.Linear(hidden, hidden, bias=False)
        self.setting = nn.Linear(shape.phrase, 3 * hidden + 2)
        self.own_first = nn.Linear(OWN_SCALARS + shape.pooled, hidden, bias=False)
        self.own_setting = nn.Linear(shape.phrase, 2 * hidden + 2)
        self.expected = nn.Linear(shape.phrase, 2, bias=False)
        self.rule = nn.Parameter(torch.tensor(3.0))

    def forward(self, *inputs: Tensor) -> Tensor:
        """Takes INPUTS."""
        *text, owners, pairs, own = inputs
        return self.score(*self.read(*text), owners, pairs, own)[0]

    def read(self, *text: Tensor) -> tuple[Tensor, Tensor]:
        """The settings with which any candidates are scored: the phrases' [B, P, D], the text's [B, 1, D]."""
        whole, states, direction, distance = self.reader(*text)
        unit = direction / _length(direction, 1e-2)
        expected = functional.pad(self.expected.weight, (0, 0, 2 * self.second.weight.shape[0], 0))
        by_text = self.own_setting(whole) + states.sum(-2, True) @ expected.T
        return torch.cat([self.setting(states), direction, unit, distance], -1), by_text

    def score(
        self, by_phrase: Tensor, by_text: Tensor, owners: Tensor, pairs: Tensor, own: Tensor
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The logits [B, C + 2], each phrase's term in them [B, P, C], and the referents' scores [R, C].

        `owners` [R] are rows of the flattened phrases. `pairs` is [R, C, F], and `own` [B, C, F].
        """
        is_batch, hidden, phrase_count = own.dim() == 3, self.second.weight.shape[0], by_phrase.shape[-2]
        own_scalars, own_vectors = own.split_with_sizes([OWN_SCALARS, OWN_WIDTH - OWN_SCALARS], -1)
        if is_batch:
            text_of = owners // phrase_count
            layer, scores = self._referents(
                functional.embedding(owners, by_phrase.flatten(0, 1)), pairs, own_vectors[text_of]
            )
        else:
            layer, scores = self._referents(by_phrase[owners], pairs, own_vectors[None][owners * 0])

        # Each phrase means one of its referents, or nothing.
        odds = scores.clamp(min=-40).exp()
        if is_batch:
            total = odds.new_ones(len(own) * phrase_count, odds.shape[1]).index_add(0, owners, odds)
        else:
            total = 1 + (torch.arange(phrase_count)[:, None] == owners).float() @ odds
        pooled = (
            layer[..., : self.own_first.weight.shape[1] - OWN_SCALARS] * (odds / total[owners])[..., None]
        )
        terms = total.log()
        if is_batch:
            pooled = pooled.new_zeros(len(own), *pooled.shape[1:]).index_add(0, text_of, pooled)
            terms = terms.view(len(own), phrase_count, -1)
        else:
            pooled = pooled.sum(0)

        own_bias, own_weights, nulls = by_text.split_with_sizes([hidden, hidden, 2], -1)
        summary = _plus_product(
            own_bias, torch.cat([own_scalars, pooled], -1), self.own_first.weight.T
        ).relu()
        rule = self.rule * _selector("own_scalars", "rule_score", OWN_WIDTH)
        logits = _plus_product(_plus_product(terms.sum(-2, True), rule, own.mT), own_weights, summary.mT)
        if is_batch:
            logits = logits + ABSENT * (1 - _columns(own, "own_scalars", "present").mT)
        return torch.cat([logits, nulls], -1).squeeze(-2), terms, scores

    def _referents(self, settings: Tensor, pairs: Tensor, own_vectors: Tensor) -> tuple[Tensor, Tensor]:
        """Each referent's last layer [R, C, D], and its score [R, C]."""
        hidden = self.second.weight.shape[0]
        first_bias, second_bias, weights, bias, gain, directions, distance = settings[
            :, None
        ].split_with_sizes([hidden, hidden, hidden, 1, 1, 4, 4], 2)
        vectors = torch.cat([pairs[..., PAIR_SCALARS:], own_vectors], 2)
        agreed = _agreements(vectors.mT, directions, distance)
        # Zero weights for the vectors spare a copy of the scalars.
        fixed = functional.pad(self.fixed.weight, (0, 2 * len(FEATURES["pair_vectors"])))
        first = torch.cat([fixed, self.agreed.weight[:, AGREEMENT_ORDER]], 1)
        parts = [pairs, agreed.mT, first, first_bias, self.second.weight, second_bias, weights]
        if self.training:
            parts = [part.to(QUICK) for part in parts]
        *inputs, first, first_bias, second, second_bias, weights = parts
        layer = (torch.cat(inputs, 2) @ first.T + first_bias).relu_()
        layer = (layer @ second.T + second_bias).relu_()
        # With its gradients, a batch of such thin products is slow.
        summed = (weights * layer).sum(2)[:, None] if self.training else weights @ layer.mT
        # Adding the agreement of the offset in the grid's frame fixes the links' signs.
        scores = summed + bias + (1 + gain) * agreed[:, ALONG_GRID : ALONG_GRID + 1]
        is_present = pairs[..., FEATURES["pair_scalars"].index("present")]
        return layer, scores.squeeze(1).clamp(max=40) + ABSENT * (1 - is_present)


def _length(vectors: Tensor, least_square: float) -> Tensor:
    return _plus_product(torch.tensor([least_square]), vectors * vectors, torch.ones(2, 1)).sqrt()


def _agreements(vectors: Tensor, directions: Tensor, distance: Tensor) -> Tensor:
    """[R, agreement, C]: how the geometry's `vectors` [R, F, C] agree with what is said of each referent."""
    projections = directions.squeeze(1) @ PROJECTIONS[:4].flatten(1) + PROJECTIONS[4].flatten()
    projected = projections.view(-1, PROJECTIONS.shape[1], 2 * PROJECTIONS.shape[2]) @ vectors
    along, sideways, counts, east, north = projected.split_with_sizes([HEADINGS, 2 * HEADINGS, 4, 1, 1], 1)
    # The geometry is not learned, and its square root has no gradient at zero.
    log_metres = ((east * east + north * north).detach().sqrt() + 1).log()
    comparisons = distance.squeeze(1) @ COMPARISONS[:4].flatten(1) + COMPARISONS[4].flatten()
    stated, scale, signed, peaked = comparisons.unsqueeze(2).split_with_sizes([4, 4, 4, 4], 1)
    off = torch.cat([log_metres, BLOCK_COUNTS @ counts.abs()], 1) - stated
    return torch.cat([along, sideways.abs(), signed * (off / scale).tanh(), peaked / (PEAKS + off * off)], 1)
