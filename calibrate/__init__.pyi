from ._audit.api import audit as audit
from ._certify.api import certify as certify
from ._certify.result import Result as Result
from ._check.api import assert_certified as assert_certified
from ._check.api import check as check
from ._compare.api import compare as compare
from ._deploy.load_judge import load_judge as load_judge
from ._deploy.score import score as score
from ._estimate.api import diagnose as diagnose
from ._estimate.api import estimate as estimate
from ._plan.api import plan as plan
from ._run.api import run as run
from ._run.dry_run import dry_run as dry_run
from .core.errors import CalibrateError as CalibrateError
from .core.errors import InputError as InputError
from .core.errors import NotCertifiedError as NotCertifiedError
from .core.errors import StoppedError as StoppedError
from .core.policy import Policy as Policy
from .labelling.split import split as split
from .rubrics.describe import describe_rubric as describe_rubric
from .study.init import init as init

__version__: str
