"""What a column's name says about its role. A new name is one word in `NAMES`."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache, partial

from acierto._errors import refusal
from acierto._labels import spelling

fold = partial(spelling.fold, form="NFKD")  # m² and m2 are two labels, but one column's name

# For each kind of word: English, Spanish and Portuguese, in lower case and without accents.
NAMES = {
    "truth": (
        "truth true actual actuals ytrue ytest truelabel groundtruth gt observed obs",
        "real reales verdad verdadero verdadera observado observada realidad",
        "reais verdade verdadeiro verdadeira gabarito",
    ),
    # A coordinate, a gold card.
    "truth or feature": (
        "y gold golden reference expected",
        "referencia esperado esperada",
        "",
    ),
    # Some tools give these two kinds of name to the model's answer.
    "target": ("target targets outcome", "objetivo", "alvo"),
    "label": ("label labels class classes", "etiqueta etiquetas clase clases", "rotulo classe"),
    "predicted": (
        "pred preds predict predicted prediction predictions ypred yhat hat guess guessed",
        "prediccion predicciones predicho predicha predichos predichas pronostico pronosticado "
        "pronosticada",
        "predicao predicoes predito predita preditos preditas",
    ),
    # Whole names, with their words run together: Azure ML's and lm-evaluation-harness's.
    "predicted in full": ("scoredlabel scoredlabels filteredresps", "", ""),
    # As in estimated_salary, so they count on their own or beside the truth's name.
    "predicted or feature": (
        "estimate estimated forecast output",
        "estimado estimada estimacion previsto prevista salida",
        "estimativa previsao previsoes saida",
    ),
    # Enough to tell which of two columns of classes is the model's, and no more.
    "model": ("model classifier llm gpt bert", "modelo clasificador", "classificador"),
    "score": (
        "score scores prob probs proba probas probability probabilities confidence conf logit "
        "logits propensity yscore yprob yproba phat p",
        "probabilidad probabilidades confianza puntuacion puntaje propension",
        "probabilidade confianca pontuacao escore propensao",
    ),
    "count": (
        "n count counts freq frequency",
        "frecuencia recuento conteo casos",
        "frequencia contagem",
    ),
    "id": ("id uuid guid identifier", "identificador", ""),
    "index": ("ids key index idx", "indice clave", "chave"),
    # The unit that was sampled, which is the cluster if it repeats.
    "person": (
        "patient user client customer participant person respondent mrn nhc usubjid subjid",
        "paciente usuario cliente participante persona encuestado",
        "pessoa",
    ),
    # On their own these may be features, as a school subject is. With `id` they name people.
    "person or feature": (
        "subject student speaker employee",
        "sujeto alumno estudiante empleado",
        "sujeito aluno",
    ),
    "group": ("cluster household", "conglomerado hogar", ""),
    # Whole names, which cross-validation tools give to the original row of each prediction.
    "original row": ("rowindex row_index .row", "", ""),
    "run": ("seed run", "semilla", "semente"),
    # As in random_seed and model_name.
    "name": ("name random", "nombre aleatoria", "nome"),
    # As in patient_no.
    "number": ("number no nr num code key", "numero nro n codigo cod de del", "do"),
    # The ids of classes, models, runs and attributes, which rows share as a matter of course.
    "no unit": (
        "class label category target truth true gold pred predicted prediction intent type tag "
        "model run seed experiment trial config fold split resample repeat batch epoch version "
        "country region state province language status segment channel date day week month year",
        "clase etiqueta categoria tipo prediccion modelo semilla pliegue lote pais estado "
        "provincia idioma segmento canal fecha dia semana mes",
        "classe rotulo",
    ),
    # About a prediction, as in prediction_date.
    "detail": (
        "date time timestamp latency ms version correct threshold",
        "fecha hora umbral",
        "versao limiar",
    ),
    # About how a prediction turned out.
    "result": (
        "correct incorrect right wrong error err mistake match hit miss misclassified loss logloss "
        "residual accuracy acc grade result",
        "acierto correcto correcta incorrecto fallo perdida resultado",
        "acerto correto correta incorreto erro perda",
    ),
    # These say nothing, as in valor_real.
    "filler": (
        "value values ground test val standard category result model positive pos of the is",
        "valor valores categoria resultado modelo positiva positivo variable de del la",
        "variavel da do",
    ),
}


@cache
def vocabulary(*kinds: str) -> frozenset[str]:
    return frozenset(word for kind in kinds for text in NAMES[kind] for word in text.split())


_ONLY_TRUTH = vocabulary("truth", "truth or feature")
_TRUTH = _ONLY_TRUTH | vocabulary("target", "label")
_PREDICTED, _PREDICTED_ALONE = vocabulary("predicted"), vocabulary("predicted or feature")
_PREDICTED_IN_FULL, _SCORE = vocabulary("predicted in full"), vocabulary("score")
_ID, _COUNT, _DETAIL = vocabulary("id", "index"), vocabulary("count"), vocabulary("detail")
_ROLE = _SCORE | _PREDICTED | _PREDICTED_ALONE | _TRUTH | vocabulary("filler")

_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Za-z])(?=\d)")
_POSITION_SUFFIX = re.compile(r" \(\d+\)$")  # tells apart columns that share a name


@lru_cache(1 << 16)  # every question about a name starts here
def words(name: str) -> tuple[str, ...]:
    """A name's words, folded. Unlike in a label, every punctuation mark parts two words."""
    spaced = _WORD_BREAK.sub(" ", _POSITION_SUFFIX.sub("", name))
    return tuple(re.findall(r"[^\W_]+", fold(spaced)))


def model(name: str) -> tuple[str, ...]:
    """The words that say nothing of a role: `churn` in churn_pred, `cat` in prob_cat."""
    return tuple(word for word in words(name) if word not in _ROLE)


def has_word(name: str, *kinds: str) -> bool:
    return not vocabulary(*kinds).isdisjoint(words(name))


def is_about(name: str, other: str) -> bool:
    """Whether both name the same thing, as churn_pred and churn do."""
    return model(name) == model(other) != ()


def says_score(name: str) -> bool:
    found = words(name)
    return found != ("p", "value") and not _SCORE.isdisjoint(found)


def says_predicted(name: str) -> bool:
    found = words(name)
    alone = not _PREDICTED_ALONE.isdisjoint(found) and not model(name)
    return alone or "".join(found) in _PREDICTED_IN_FULL or not _PREDICTED.isdisjoint(found)


def says_output(name: str) -> bool:
    return says_predicted(name) or says_score(name)


def says_predicted_label(name: str) -> bool:
    return says_predicted(name) and not (says_score(name) or says_detail(name))


def hints_prediction_of(name: str, truth: str) -> bool:
    """True of churn_previsto beside churn."""
    alone = _PREDICTED_ALONE.isdisjoint
    return not alone(words(name)) and alone(words(truth)) and is_about(name, truth)


def hints_truth(name: str) -> bool:
    """Whether some word of it may mean the truth, as in true_species, but also real_estate."""
    return not (_TRUTH.isdisjoint(words(name)) or says_output(name))


def says_truth(name: str) -> bool:
    return hints_truth(name) and not model(name)


def rules_out_prediction(name: str) -> bool:
    """True of actual and y, but not of Label, class or target, which tools call their output."""
    return hints_truth(name) and not _ONLY_TRUTH.isdisjoint(words(name))


def says_only_truth(name: str) -> bool:
    """True of actual and y_test, but not of a name that a feature or a prediction may have."""
    may_be_feature = fold(name) in vocabulary("truth or feature")
    return says_truth(name) and rules_out_prediction(name) and not may_be_feature


def says_id(name: str) -> bool:
    return not _ID.isdisjoint(words(name)) and not hints_truth(name) and not says_predicted(name)


def says_detail(name: str) -> bool:
    """Whether it is about a prediction and not one itself, as prediction_date is."""
    found = words(name)
    return not _DETAIL.isdisjoint(found) and all(word in _DETAIL for word in model(name))


def is_named_as(name: str, kind: str) -> bool:
    """True of seed, random_seed and model_name, but not of seed_weight or model_year."""
    rest = set(words(name)) - vocabulary("id", "number", "name")
    return bool(rest) and rest <= vocabulary(kind)


def says_count(name: str) -> bool:
    return fold(name) in _COUNT


def says_role(name: str) -> bool:
    """Whether a cell reads as the name of a column of ours, and not as a sentence or a label."""
    if fold(name) in ("true", "verdadero", "verdadeiro", "p", "y") or len(words(name)) > 4:
        return False
    return says_truth(name) or says_output(name) or fold(name) in _ID


def find_column(given: str | int, columns: Sequence[str], source: str) -> str:
    """By exact name, then ignoring case and accents, then by position from 1."""
    text = str(given)
    if text in columns:
        return text
    alike = [column for column in columns if fold(column) == fold(text)]
    if len(alike) > 1:
        raise refusal("columns.alike", source=source, name=text, columns=alike)
    if alike:
        return alike[0]
    if text.isdecimal() and len(text) < 10 and 1 <= int(text) <= len(columns):
        return columns[int(text) - 1]
    import difflib  # only a mistake needs it, and arrays would pay for it at start-up

    folded = {fold(column): column for column in columns}
    if close := difflib.get_close_matches(fold(text), folded, n=1):
        guess = folded[close[0]]
        raise refusal("columns.misspelt", source=source, name=text, columns=columns, guess=guess)
    raise refusal("columns.unknown", source=source, name=text, columns=columns)
