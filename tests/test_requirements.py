import tomllib
from importlib.metadata import requires

from packaging.requirements import Requirement

from tests.support.processes import ROOT


def test_our_range_of_redis_is_the_one_that_celerys_transport_asks_for():
    declared = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    ours, theirs = (
        next(each.specifier for each in map(Requirement, listed) if each.name == "redis")
        for listed in (declared, requires("kombu"))
    )
    assert ours == theirs
