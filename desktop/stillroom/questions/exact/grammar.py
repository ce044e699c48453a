"""The grammar that the rules of the other modules are added to."""

from stillroom.questions.exact.chart import Grammar

GRAMMAR = Grammar()
rule = GRAMMAR.rule
