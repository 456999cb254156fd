"""Source text with the sizes and the texture of real kernel projects."""

import random

_WORDS = (
    "accessor batch buffer channel context device event filter group host image index input kernel "
    "layout local mask offset output queue range reduce result sample scale shape size stride tensor value"
)
_CPP = (
    "  auto {a} = make_{b}<float>({c}, {n});",
    "  const std::size_t {a} = {b}.size() * {n};",
    "  std::vector<int> {a}({n}, 0);",
    "  for (int i = 0; i < {n}; ++i) {{\n    {a}[i] = {b}[i] + {c};\n  }}",
    '  if ({a} != {b}) {{\n    std::cout << "wrong {c}: " << {a} << std::endl;\n    ++errors;\n  }}',
    "  q.submit([&](handler &h) {{\n    h.parallel_for({a}, [=](id<1> i) {{ {b}[i] *= {n}; }});\n  }});",
    "  // {prose}",
    '  assert({a}.{b}() == {n} && "{prose}");',
    "  {a}.{b}({c}, /*blocking=*/true);",
    "",
)
_PYTHON = (
    "    {a} = np.arange({n}, dtype=np.float32)",
    "    {a} = {b}.{c}(queue, shape=({n}, 4))",
    "    for i in range({n}):\n        {a}[i] = {b}[i] + {c}",
    "    # {prose}",
    '    assert {a}.{b} == {n}, "{prose}"',
    "    np.testing.assert_allclose({a}, {b}, rtol=1e-5)",
    '    {a} = dict({b}={n}, name="{c}")',
)
LICENCE = "//===-- Part of the project, under its licence. See LICENSE.txt for the terms. --===//\n"


class Author:
    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed)
        self._words = _WORDS.split()
        self._cpp = [self._statement(_CPP) for _ in range(20_000)]
        self._python = [self._statement(_PYTHON) for _ in range(20_000)]
        self._prose = [self.sentence() for _ in range(5_000)]

    def name(self) -> str:
        return "_".join(self.random.sample(self._words, 2))

    def sentence(self) -> str:
        return " the ".join(self.random.sample(self._words, 4)).capitalize()

    def _statement(self, forms: tuple[str, ...]) -> str:
        names = {key: self.name() for key in "abc"}
        return self.random.choice(forms).format(**names, n=self.random.randrange(4096), prose=self.sentence())

    def count(self, typical: int) -> int:
        """Mostly near `typical`, with the long tail that file sizes have."""
        return max(1, round(typical * self.random.lognormvariate(0, 0.8)))

    def cpp_body(self) -> str:
        return "\n".join(self.random.choices(self._cpp, k=self.random.randint(4, 20)))

    def python_body(self) -> str:
        return "\n".join(
            [*self.random.choices(self._python, k=self.random.randint(3, 12)), "    queue.finish()"]
        )

    def cpp_functions(self, typical: int) -> str:
        return "".join(
            f"\nint {self.name()}_{index}(queue &q) {{\n{self.cpp_body()}\n  return errors;\n}}\n"
            for index in range(self.count(typical))
        )

    def prose(self, typical: int) -> str:
        return ".\n".join(self.random.choices(self._prose, k=self.count(typical))) + ".\n"
