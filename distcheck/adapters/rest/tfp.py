"""The rest of TensorFlow Probability, which is named and not audited."""

from distcheck.adapters.rest import Whole

WHOLE = Whole(
    "tfp.distributions",
    members="[name for name, each in vars(tfd).items() if tfd.Distribution in getattr(each, '__mro__', ())]",
    ignored="AutoCompositeTensorDistribution Distribution JointDistribution",
)
