"""Ranges stand in pyproject.toml and pins in constraints.txt, and the three lists agree."""

import tomllib

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from support import REPOSITORY

PROJECT = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]


def lines_of(name):
    return [line for line in (REPOSITORY / name).read_text().splitlines() if line[0] != "#"]


def test_each_dependency_is_a_range_that_holds_its_pin():
    pins = {
        canonicalize_name(name): pin
        for name, pin in (line.split("==") for line in lines_of("constraints.txt"))
    }
    extras = [line for lines in PROJECT["optional-dependencies"].values() for line in lines]
    for requirement in map(Requirement, [*PROJECT["dependencies"], *extras]):
        assert pins[canonicalize_name(requirement.name)] in requirement.specifier
        assert "==" not in str(requirement.specifier)


def test_the_light_install_is_a_part_of_the_whole():
    assert set(lines_of("requirements-predict.txt")) < set(PROJECT["dependencies"])
