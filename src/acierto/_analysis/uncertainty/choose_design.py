"""Which sampling design a tally's rows follow."""

from acierto._analysis.records import Sampling
from acierto._analysis.uncertainty.design import Design
from acierto._errors import refusal
from acierto._tally.counted import Counted


def design_of(counted: Counted, sampling: Sampling) -> Design:
    stated = (sampling.confidence, sampling.seed, sampling.prevalence, sampling.fixed_classes)
    if (labelling := counted.provenance.labelling) and labelling.strata:
        from acierto._analysis.uncertainty.few_labels import FewLabels

        if sampling.prevalence is not None:
            raise refusal("few_labels.prevalence")
        return FewLabels(*stated, labelling.unknown_rows > 0, strata=labelling.strata)
    if counted.layout.cluster is not None:
        from acierto._analysis.uncertainty.clustered import Clustered

        return Clustered(*stated)
    return Design(*stated)
