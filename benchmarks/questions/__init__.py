"""Two sets of questions about generated tables, to measure how well Tagtalk understands people.

The questions are model-written, without sight of Tagtalk's code or answers; they were not
collected from real users. The tables are synthetic. Every expected value is computed by pandas.

`development` may be studied while improving Tagtalk. `unseen` is only for scoring: it has the same
mix, and adds tables of its own. Whoever reads it to fix a miss has made it a development set.

    python -m benchmarks.questions.build FOLDER

Conventions: periods exclude their end, but a range of whole days includes its last day. "Above" and
초과 are strict; "or more" and 이상 are inclusive. A duration is samples times their interval.
Correlation is Pearson's. Empty cells are skipped. No question depends on today's date.

A question expects only what it asks for, with two exceptions: `false_premise` expects the figure
that corrects it, and `warning` also expects a word about the fault that bears on its figure.
"""
