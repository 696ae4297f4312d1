"""What a column's name says about its role, in English or Spanish."""

import re
from functools import partial

from acierto._labels import spelling

fold = partial(spelling.fold, form="NFKD")  # m² and m2 are two labels, but one column's name


def _vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


_SCORE = _vocabulary(
    "score scores prob probs proba probas probability probabilities confidence conf logit logits "
    "propensity yscore yprob yproba phat p probabilidad probabilidades confianza puntuacion "
    "puntaje propension"
)
_PREDICTED = _vocabulary(
    "pred preds predict predicted prediction predictions ypred yhat hat guess guessed prediccion "
    "predicciones predicho predicha predichos predichas pronostico pronosticado pronosticada"
)
# These also name ordinary features, as in estimated_salary, so they count only on their own.
_PREDICTED_ALONE = _vocabulary(
    "estimate estimated forecast output estimado estimada estimacion previsto prevista salida"
)
_TRUTH = _vocabulary(
    "truth true actual actuals gold golden ytrue ytest groundtruth gt observed obs reference "
    "expected target targets real reales verdad verdadero verdadera observado observada "
    "referencia esperado esperada objetivo realidad"
)
_LABEL = _vocabulary(
    "y label labels class classes outcome etiqueta etiquetas clase clases truelabel"
)
_ONLY_TRUTH = (_TRUTH | {"y", "truelabel"}) - {"target", "targets", "objetivo"}
_ALSO_FEATURES = _vocabulary(
    "y gold golden reference expected referencia esperado esperada"  # a coordinate, a gold card
)
_FILLER = _vocabulary(
    "value values ground test val standard category result model positive pos of the is valor "
    "valores categoria resultado modelo positiva positivo variable de del la"
)
_ID = _vocabulary("id ids uuid guid key index idx identifier identificador indice clave")
_COUNT = _vocabulary("n count counts freq frequency frecuencia recuento conteo casos")
_DETAIL = _vocabulary("date time timestamp latency ms version correct threshold fecha hora umbral")
_ROLE = _SCORE | _PREDICTED | _PREDICTED_ALONE | _TRUTH | _LABEL | _FILLER

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")
_POSITION_SUFFIX = re.compile(r" \(\d+\)$")  # tells apart columns that share a name


def words(name: str) -> tuple[str, ...]:
    """A name's words, folded. Unlike in a label, every punctuation mark parts two words."""
    spaced = _WORD_BREAK.sub(" ", _POSITION_SUFFIX.sub("", name))
    return tuple(re.findall(r"[^\W_]+", fold(spaced)))


def subject(name: str) -> tuple[str, ...]:
    """The words that say nothing of a role: `churn` in churn_pred, `cat` in prob_cat."""
    return tuple(word for word in words(name) if word not in _ROLE)


def says_score(name: str) -> bool:
    found = words(name)
    return found != ("p", "value") and not _SCORE.isdisjoint(found)


def says_predicted(name: str) -> bool:
    found = words(name)
    alone = not _PREDICTED_ALONE.isdisjoint(found) and not subject(name)
    scored = found[:1] == ("scored",) and len(found) == 2 and found[1] in _LABEL  # Azure ML
    return alone or scored or not _PREDICTED.isdisjoint(found)


def hints_truth(name: str) -> bool:
    """Whether some word of it may mean the truth, as in true_species, but also real_estate."""
    if (_TRUTH | _LABEL).isdisjoint(words(name)):
        return False
    return not (says_predicted(name) or says_score(name))


def says_truth(name: str) -> bool:
    return hints_truth(name) and not subject(name)


def rules_out_prediction(name: str) -> bool:
    """True of actual and y, but not of Label, class or target, which tools call their output."""
    return hints_truth(name) and not _ONLY_TRUTH.isdisjoint(words(name))


def says_only_truth(name: str) -> bool:
    """True of actual and y_test, but not of a name that a feature or a prediction may have."""
    return says_truth(name) and rules_out_prediction(name) and fold(name) not in _ALSO_FEATURES


def says_id(name: str) -> bool:
    return not _ID.isdisjoint(words(name)) and not hints_truth(name) and not says_predicted(name)


def says_detail(name: str) -> bool:
    """Whether it is about a prediction and not one itself, as prediction_date is."""
    found = words(name)
    return not _DETAIL.isdisjoint(found) and all(word in _DETAIL for word in subject(name))


def says_count(name: str) -> bool:
    return fold(name) in _COUNT


def says_role(name: str) -> bool:
    """Whether a cell reads as the name of a column of ours, and not as a sentence or a label."""
    if fold(name) in ("true", "verdadero", "p", "y") or len(words(name)) > 4:
        return False
    return says_truth(name) or says_predicted(name) or says_score(name) or fold(name) in _ID
