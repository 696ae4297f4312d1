"""Every function reads its input by one route, and so refuses the same mistakes."""

import pytest

import acierto

TABLE = {"truth": [0, 1, 0, 1], "pred_a": [0, 1, 1, 1], "pred_b": [0, 0, 0, 1]}
FUNCTIONS = [acierto.evaluate, acierto.decide, acierto.compare, acierto.tally]


@pytest.mark.parametrize("function", FUNCTIONS)
def test_a_tally_beside_a_table_is_refused_rather_than_ignored(function):
    counted = acierto.tally([0, 1], [0, 1])
    with pytest.raises(acierto.InputError, match="already counted"):
        function(counted, data=TABLE, lang="en")


@pytest.mark.parametrize("function", FUNCTIONS)
@pytest.mark.parametrize("role", ["truth", "weight", "count"])
def test_values_beside_a_table_are_refused(function, role):
    with pytest.raises(acierto.InputError, match=f"{role}= takes the name"):
        function(data=TABLE, lang="en", **{role: [1, 1, 0, 1]})
