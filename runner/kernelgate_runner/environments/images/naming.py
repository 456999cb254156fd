"""Which image a suite's `image` names, as far as one job may pull it."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from kernelgate.config.image_names import ImageName
from kernelgate.config.models import Suite
from kernelgate_runner.environments.errors import SuiteError
from kernelgate_runner.environments.images import pulling


@dataclass
class JobImages:
    """One job's images. A tag is looked up once, so that the head and the base get the same digest."""

    registries: Sequence[str] | None
    """The registries, or namespaces of one, that may be pulled from. None allows all."""
    can_sandbox: bool
    notes: list[str] = field(default_factory=list)
    """What does not work in them, though the job can go on."""
    _resolved: dict[str | None, ImageName] = field(default_factory=dict)

    def known(self, suite: Suite | None) -> ImageName | None:
        """Return the suite's image with its digest, if that has been looked up."""
        return self._resolved.get(suite.image if suite else None)

    async def resolve(self, suite: Suite) -> ImageName | None:
        """Return the suite's image with its digest. Raise SuiteError if the job cannot have it."""
        if suite.image and not self.known(suite):
            name = ImageName.parse(suite.image)
            self._check_allowed(name)
            if not self.can_sandbox:
                raise SuiteError("`image` needs bubblewrap, and this machine has no sandbox", in_code=False)
            self._resolved.setdefault(suite.image, await pulling.resolve(name))
        return self.known(suite)

    def _check_allowed(self, name: ImageName) -> None:
        place = f"{name.registry}/{name.repository}/"
        if self.registries is not None and not any(place.startswith(f"{each}/") for each in self.registries):
            advice = f"its operator can add `{name.registry}` to `images.registries`"
            raise SuiteError(f"The runner may not pull {name}; {advice}", in_code=False)
