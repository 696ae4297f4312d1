"""What a command needs of a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Purpose:
    needs_score: bool = False
    judges_answers: bool = False  # so a prediction must be read beside the score, if there is one
    compares_models: bool = False  # several predictions or scores are then several models
    needs_reference: bool = False  # the user must say which of the models comes first
    gates_predictions: bool = False  # the exit code depends on where the scores are cut
    allows_for_runs: bool = False  # if not, a tally's runs are pooled
    is_batch: bool = False  # more rows may be added before any are judged
