"""A small transformer over a question's graph. Each pair of nodes attends through the type of their edge."""

import torch
from torch import nn
from torch.nn import functional

from stillroom.questions.graph import EDGE_TYPES, TRAIT_CODES
from stillroom.questions.roles import HEADS

WIDTH, LAYERS, ATTENTION_HEADS = 128, 4, 4


class Layer(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.before, self.between = nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)
        self.parts = nn.Linear(WIDTH, 3 * WIDTH + ATTENTION_HEADS * EDGE_TYPES)
        self.liking = nn.Parameter(torch.randn(ATTENTION_HEADS, 1, EDGE_TYPES) * 1.5)
        self.merge = nn.Linear(WIDTH + ATTENTION_HEADS * EDGE_TYPES, WIDTH)
        self.think = nn.Sequential(nn.Linear(WIDTH, 2 * WIDTH), nn.ReLU(), nn.Linear(2 * WIDTH, WIDTH))

    def forward(self, states, edges, padding):
        parts = self.parts(self.before(states)).unflatten(2, (ATTENTION_HEADS, -1)).transpose(1, 2)
        query, key, value, wanted = parts.split([WIDTH // ATTENTION_HEADS] * 3 + [EDGE_TYPES], 3)
        scores = query @ key.transpose(2, 3) * (ATTENTION_HEADS / WIDTH) ** 0.5 + (wanted + self.liking).gather(
            3, edges
        )
        weights = (scores + padding).softmax(3)
        if self.training:
            by_edge = torch.zeros_like(wanted, dtype=weights.dtype).scatter_add(3, edges, weights)
        else:  # The same sums, in a form that exports to ONNX.
            by_edge = (
                weights.transpose(1, 2) @ (edges[:, 0, :, :, None] == torch.arange(EDGE_TYPES)).float()
            ).transpose(1, 2)
        states = states + self.merge(torch.cat([weights @ value, by_edge], 3).transpose(1, 2).flatten(2))
        return states + self.think(self.between(states))


class Network(nn.Module):
    def __init__(self, words: int, meaning_size: int) -> None:
        super().__init__()
        self.traits, self.spellings = (
            nn.Embedding(TRAIT_CODES, WIDTH, padding_idx=0),
            nn.Embedding(words, WIDTH, padding_idx=0),
        )
        self.meanings, self.neighbours = nn.Linear(meaning_size, WIDTH), nn.Linear(3 * WIDTH, WIDTH)
        self.layers = nn.ModuleList(Layer() for _ in range(LAYERS))
        self.last, self.choices = nn.LayerNorm(WIDTH), nn.Linear(WIDTH, sum(map(len, HEADS.values())))
        self.pointing = nn.Linear(WIDTH, WIDTH + EDGE_TYPES)
        with torch.no_grad():
            self.traits.weight.mul_(0.15)
            self.spellings.weight.mul_(0.3)
            self.meanings.weight.mul_(6)

    def forward(self, traits, spellings, meanings, edges):
        is_word, padding = (spellings > 0).unsqueeze(2), (traits[:, None, None, :, 0] == 0) * -1e4
        if self.training:  # So that an unknown word or column name is nothing new.
            spellings = torch.where((torch.rand(spellings.shape) < 0.06) & (spellings > 0), 1, spellings)
            meanings = (meanings + 0.04 * torch.randn_like(meanings)) * (torch.rand(*spellings.shape, 1) > 0.1)
            summed = functional.embedding_bag(
                traits.flatten(0, 1), self.traits.weight, mode="sum", padding_idx=0
            ).unflatten(0, traits.shape[:2])
        else:
            summed = self.traits(traits).sum(2)
        states = summed + self.spellings(spellings) + self.meanings(meanings)
        words = states * is_word
        states = states + self.neighbours(torch.cat([words.roll(1, 1), words, words.roll(-1, 1)], 2)).relu() * is_word
        for layer in self.layers:
            states = layer(states, edges.unsqueeze(1).expand(-1, ATTENTION_HEADS, -1, -1), padding)
        states = self.last(states)
        query, wanted = self.pointing(states).split([WIDTH, EDGE_TYPES], 2)
        return self.choices(states), query @ states.transpose(1, 2) * WIDTH**-0.5 + 3 * wanted.gather(2, edges)


class Committee(nn.Module):
    """Networks that err in different places are right more often together, and less sure where they disagree."""

    def __init__(self, networks: list[Network]) -> None:
        super().__init__()
        self.networks = nn.ModuleList(networks)

    def forward(self, *inputs):
        return tuple(sum(parts) / len(parts) for parts in zip(*(each(*inputs) for each in self.networks), strict=True))
