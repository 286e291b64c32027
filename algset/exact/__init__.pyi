from .algebraic_set import AlgebraicSet as AlgebraicSet
from .budget import BudgetExceeded as BudgetExceeded
from .certificates.verdict import Verdict as Verdict
from .ideal import Ideal as Ideal
