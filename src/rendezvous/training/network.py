"""The scorer's network: the words around each mention set the weights of a small network over its geometry.

It never learns which way north is. The text attaches its direction words to mentions, and the geometry's
vectors reach it only as their agreement with those, so a clue learned for one direction holds for all.
kernels/reader.hpp and kernels/network.hpp compute the same at run time, and a test holds them to it.
Sizes in comments: B texts, T tokens, P phrases, R referents (of all the texts), C candidates.
"""

from __future__ import annotations

import torch
from torch import Tensor, nn
from torch.nn import functional

from rendezvous._kernels import MEASURES
from rendezvous.resolve.encoding import FEATURES
from rendezvous.resolve.scorer import PADDING, UNKNOWN
from rendezvous.training.recipe import Shape

INPUTS = ("words", "tokens", "spans", "phrases", "stated", "owners", "pairs", "own")
ABSENT = -1e4
FARTHEST_GAP = 14
PAIR_SCALARS, OWN_SCALARS = len(FEATURES["pair_scalars"]), len(FEATURES["own_scalars"])
PAIR_HEADINGS = len(FEATURES["pair_vectors"]) - MEASURES
AGREEMENTS = 3 * (PAIR_HEADINGS + len(FEATURES["own_vectors"])) + 8


def _rows(table: Tensor, index: Tensor) -> Tensor:
    """`table` [B, T, D] at `index` [B, P]."""
    return table.gather(1, index[..., None].expand(-1, -1, table.shape[2]))


class Reader(nn.Module):
    """Reads the text: a state for each phrase, and the direction and distance that are said of it."""

    def __init__(self, word_count: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.pauses = [FEATURES["tokens"].index(name) for name in ("after_stop", "after_comma")]
        self.kinds = [FEATURES["phrases"].index(f"is_{kind}") for kind in ("direction", "metres", "blocks")]
        self.embedding = nn.Embedding(word_count, shape.word, padding_idx=PADDING)
        nn.init.normal_(self.embedding.weight[PADDING + 1 :], std=0.3)
        width = shape.word + len(FEATURES["tokens"])
        self.lstm = nn.LSTM(
            width, shape.memory, 2, batch_first=True, bidirectional=True, dropout=shape.dropout
        )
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
        """The text's state [B, D]; the phrases' [B, P, D], directions [B, P, 2] and distances [B, P, 4]."""
        is_word = words != PADDING
        if self.training:
            words = words.masked_fill(
                is_word & (torch.rand_like(tokens[..., 0]) < self.shape.word_dropout), UNKNOWN
            )
        states = self.dropout(self.lstm(torch.cat([self.dropout(self.embedding(words)), tokens], 2))[0])
        is_phrase = (phrases.abs().sum(2) > 0).float()
        first, last = spans[..., 0], spans[..., 1]
        own = functional.relu(self.phrase(torch.cat([_rows(states, first), _rows(states, last), phrases], 2)))
        attention = self.attend(states).masked_fill(~is_word[..., None], ABSENT).softmax(1)
        whole = functional.relu(self.whole(torch.cat([(attention * states).sum(1), phrases.sum(1) / 4], 1)))

        # Links [B, P, P] from each phrase to each other.
        after, before = first[:, None] - last[:, :, None], first[:, :, None] - last[:, None]
        gap = (after.clamp(min=0) - before.clamp(min=0)).clamp(-FARTHEST_GAP, FARTHEST_GAP)
        is_direction, is_metres, is_blocks = (phrases[..., column] for column in self.kinds)
        counted = torch.cat(
            [_rows(tokens[..., self.pauses].cumsum(1), first), is_direction.cumsum(1)[..., None]], 2
        )
        between = counted[:, None] - counted[:, :, None]
        between = torch.cat([between.abs().clamp(max=2), between[..., ::2].clamp(-2, 2)], 3)
        source, target = self.link_ends(own).chunk(2, 2)
        links = functional.relu(
            source[:, :, None]
            + target[:, None]
            + self.link_gap(gap + FARTHEST_GAP)
            + self.link_between(between)
        )
        heed, sign, aim, measure = self.link_out(links).unbind(3)
        nearness = 1 - 0.2 * gap.abs().float()

        heard = ((heed + ABSENT * (1 - is_phrase[:, None])).softmax(2)[..., None] * links).sum(2)
        direction = (torch.sigmoid(2 * aim + nearness) * torch.tanh(2 * sign)) @ stated[..., :2]
        direction = torch.where(is_direction[..., None] > 0, stated[..., :2], direction)
        length = (direction.square().sum(2, keepdim=True) + 1e-4).sqrt()
        direction = direction / length.clamp(min=1)
        weight = (2 * measure + nearness).clamp(max=20).exp() * (is_metres + is_blocks)[:, None]
        weight = weight / (1 + weight.sum(2, keepdim=True))
        sureness = weight @ torch.stack([is_metres, is_blocks], 2)
        distance = torch.cat([sureness, (weight @ stated[..., 2:]) / (sureness + 1e-4)], 2)

        context = whole[:, None].expand_as(own)
        own = own + functional.relu(
            self.mix(torch.cat([own, context, heard, length.clamp(max=1), sureness], 2))
        )
        return whole, own * is_phrase[..., None], direction, distance


class Network(nn.Module):
    """Gives logits for each candidate, and then for "elsewhere" and "nowhere"."""

    def __init__(self, word_count: int, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        self.reader = Reader(word_count, shape)
        hidden = shape.hidden
        self.fixed = nn.Linear(PAIR_SCALARS, hidden, bias=False)
        self.agreed = nn.Linear(AGREEMENTS, hidden, bias=False)
        self.second = nn.Linear(hidden, hidden, bias=False)
        self.setting = nn.Linear(shape.phrase, 3 * hidden + 2)
        self.own_first = nn.Linear(OWN_SCALARS + shape.pooled, hidden, bias=False)
        self.own_setting = nn.Linear(shape.phrase, 2 * hidden + 2)
        self.expected = nn.Linear(shape.phrase, 2, bias=False)
        self.rule = nn.Parameter(torch.tensor(3.0))

    def forward(
        self,
        words: Tensor,
        tokens: Tensor,
        spans: Tensor,
        phrases: Tensor,
        stated: Tensor,
        owners: Tensor,
        pairs: Tensor,
        own: Tensor,
    ) -> Tensor:
        """`owners` [R] are rows of the flattened phrases. `pairs` is [R, C, F], and `own` [B, C, F]."""
        whole, states, direction, distance = self.reader(words, tokens, spans, phrases, stated)
        (text_count, phrase_count), count = spans.shape[:2], own.shape[1]
        hidden, text_of = self.shape.hidden, owners // phrase_count
        setting = self.setting(states.flatten(0, 1)[owners])
        first_bias, second_bias, weights, rest = setting.split([hidden, hidden, hidden, 2], 1)
        agreed = _agreements(
            pairs[..., PAIR_SCALARS:].permute(2, 0, 1).contiguous(),
            own[..., OWN_SCALARS:].permute(2, 0, 1)[:, text_of],
            direction.flatten(0, 1)[owners],
            distance.flatten(0, 1)[owners],
        )
        layer = self.fixed(pairs.flatten(0, 1)[:, :PAIR_SCALARS])
        layer = torch.addmm(layer, agreed.flatten(1).T, self.agreed.weight.T)
        layer = (layer.view(-1, count, hidden) + first_bias[:, None]).relu_()
        layer = (self.second(layer) + second_bias[:, None]).relu_()
        # The second agreement is the offset's in the grid's frame. Adding it fixes the links' signs.
        scores = (
            (weights[:, None] @ layer.transpose(1, 2))[:, 0] + rest[:, :1] + (1 + rest[:, 1:]) * agreed[1]
        )
        scores = scores.clamp(max=40) + ABSENT * (1 - pairs[..., 0])

        # Each phrase means one of its referents, or nothing.
        odds = scores.clamp(min=-40).exp()
        total = torch.ones(text_count * phrase_count, count).index_add(0, owners, odds)
        shares = (odds / total[owners])[..., None] * layer[..., : self.shape.pooled]
        pooled = torch.zeros(text_count, count, self.shape.pooled).index_add(0, text_of, shares)

        own_bias, own_weights, nulls = self.own_setting(whole).split([hidden, hidden, 2], 1)
        summary = self.own_first(torch.cat([own[..., :OWN_SCALARS], pooled], 2))
        own_score = (functional.relu(summary + own_bias[:, None]) @ own_weights[..., None])[..., 0]
        rule_score = self.rule * own[..., FEATURES["own_scalars"].index("rule_score")]
        terms = total.log().view(text_count, phrase_count, count)
        logits = terms.sum(1) + own_score + rule_score + ABSENT * (1 - own[..., 0])
        return torch.cat([logits, nulls + self.expected(states.sum(1))], 1)


def _agreements(vectors: Tensor, own_vectors: Tensor, direction: Tensor, distance: Tensor) -> Tensor:
    """[AGREEMENTS, R, C]: how the geometry agrees with what is said of each referent."""
    headings = torch.cat([vectors[: 2 * PAIR_HEADINGS], own_vectors])
    x, y, east, north = headings[::2], headings[1::2], direction[:, :1], direction[:, 1:]
    eastward, northward = x * east, y * north
    along, across = eastward + northward, (x * north - y * east).abs()

    is_metres, is_blocks, log_metres, blocks = distance[..., None].unbind(1)
    x, y = vectors[2 * PAIR_HEADINGS :: 2], vectors[2 * PAIR_HEADINGS + 1 :: 2]
    excess = (1000 * (x[0].square() + y[0].square()).sqrt() + 1).log() - log_metres
    length = (east.square() + north.square() + 1e-2).sqrt()
    blocks_along = (x[1:] * (east / length) + y[1:] * (north / length)).abs() - blocks
    blocks_off = torch.cat([blocks_along, x[1:2].abs() + y[1:2].abs() - blocks])
    metres = torch.stack([torch.tanh(1.5 * excess), 1 / (1 + 50 * excess.square())]) * is_metres
    counted = torch.cat([torch.tanh(blocks_off / (1 + blocks / 2)), 1 / (1 + 3 * blocks_off.square())])
    return torch.cat([along, across, (eastward - northward).abs(), metres, counted * is_blocks])
