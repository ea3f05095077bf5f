"""Measure LLM judges against human labels, and certify which may run unattended."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from calibrate.errors import CalibrateError, InputError, NotCertifiedError, StoppedError

if TYPE_CHECKING:
    from calibrate.policy import Policy
    from calibrate.results.result import Result
    from calibrate.workflows.audit import audit
    from calibrate.workflows.certify import certify
    from calibrate.workflows.check import assert_certified, check
    from calibrate.workflows.compare import compare
    from calibrate.workflows.estimate import diagnose, estimate
    from calibrate.workflows.load_judge import load_judge
    from calibrate.workflows.plan import plan
    from calibrate.workflows.run import run
    from calibrate.workflows.score import score
    from calibrate.workflows.split import split

__version__ = "0.1.0"

__all__ = [
    "CalibrateError",
    "InputError",
    "NotCertifiedError",
    "Policy",
    "Result",
    "StoppedError",
    "assert_certified",
    "audit",
    "certify",
    "check",
    "compare",
    "diagnose",
    "estimate",
    "load_judge",
    "plan",
    "run",
    "score",
    "split",
]

# Loaded on first use, so that `calibrate --help` does not wait for pandas.
_HOMES = {
    "Policy": "policy",
    "Result": "results.result",
    "assert_certified": "workflows.check",
    "audit": "workflows.audit",
    "certify": "workflows.certify",
    "check": "workflows.check",
    "compare": "workflows.compare",
    "diagnose": "workflows.estimate",
    "estimate": "workflows.estimate",
    "load_judge": "workflows.load_judge",
    "plan": "workflows.plan",
    "run": "workflows.run",
    "score": "workflows.score",
    "split": "workflows.split",
}


def __dir__() -> list[str]:
    return __all__


if not TYPE_CHECKING:

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'calibrate' has no attribute '{name}'")
        return getattr(import_module(f"calibrate.{_HOMES[name]}"), name)
