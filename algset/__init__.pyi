from . import datasets as datasets
from . import safe as safe
from . import theory as theory
from .exact import AlgebraicSet as AlgebraicSet
from .exact import BudgetExceeded as BudgetExceeded
from .exact import Ideal as Ideal
from .exact import Verdict as Verdict
from .files import load as load
from .files import read_points as read_points
from .learn import ComponentClustering as ComponentClustering
from .learn import ComponentFeatures as ComponentFeatures
from .learn import LabelledKFold as LabelledKFold
from .learn import SafeLeastSquaresClassifier as SafeLeastSquaresClassifier
from .learn import UnionClassifier as UnionClassifier
from .learn import VanishingFeatures as VanishingFeatures
from .learn import cross_val_predict as cross_val_predict
from .learn import union_erm as union_erm
from .pipeline import decompose as decompose
from .pipeline import fit as fit
from .results import Decomposition as Decomposition
from .results import FittedSet as FittedSet
from .tables import Relation as Relation
from .tables import Relations as Relations
from .tables import relations as relations
from .views import explore as explore

__version__: str
