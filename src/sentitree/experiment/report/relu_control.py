"""h1nL is trained with the linear nets, but it has a ReLU and is our control: never their best."""

from pandas import DataFrame

from sentitree.experiment.report.study import Study

RELU_CONTROL = "h1nL"


def linear_nets(study: Study) -> DataFrame:
    nets = study.family("linear")
    return nets[nets.model != RELU_CONTROL]


def best_linear_net(study: Study) -> DataFrame:
    """By dev all-node accuracy: one row of `study.models`, or none."""
    nets = linear_nets(study)
    return nets.loc[nets.dev_all[nets.chosen].fillna(0).nlargest(1).index]
