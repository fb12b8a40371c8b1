"""A game's compiled functions, and the shared kernels loaded for them."""

import threading
from collections.abc import Mapping
from functools import cached_property
from types import ModuleType
from typing import Any

from frog_envs.engine.checked import with_bounds_checked
from frog_envs.engine.compiler import specialise
from frog_envs.engine.interface import FOR_CHANCE, OPTIONAL, REQUIRED, RESULTS

_loading = threading.RLock()


class Code:
    """One for each game class: it serves all of the rule options.

    Attributes:
        rules: The functions of `interface.Rules`, as a module.
        kernels: The module `kernels`, loaded for those.
    """

    def __init__(
        self, label: str, functions: Mapping[str, Any], check_bounds: bool = False, is_built_in: bool = False
    ) -> None:
        self.label, self.functions, self._check_bounds = label, functions, check_bounds
        self._loaded: dict[str, Any] = {}
        self.rules: Any = ModuleType(label)
        vars(self.rules).update(has_payoffs="payoff" in functions, is_built_in=is_built_in)
        defaults = self._load("frog_envs.engine.defaults")
        for name in (*REQUIRED, *RESULTS, *FOR_CHANCE, *OPTIONAL):
            setattr(self.rules, name, functions[name] if name in functions else getattr(defaults, name))
        self.kernels = self._load("frog_envs.engine.kernels")

    def specialise(self, module: str, **modules: Any) -> Any:
        """A module of shared compiled code, loaded once with `rules`, `kernels` and `modules` as globals."""
        with _loading:
            if module not in self._loaded:
                self._loaded[module] = self._load(module, kernels=self.kernels, **modules)
            return self._loaded[module]

    @cached_property
    def checked(self) -> "Code":
        """The same code, in which an index out of range raises an IndexError."""
        functions = {name: with_bounds_checked(function) for name, function in self.functions.items()}
        return Code(f"{self.label}_checked", functions, check_bounds=True)

    def _load(self, module: str, **modules: Any) -> Any:
        return specialise(
            module, self.label, rules=self.rules, __check_bounds__=self._check_bounds, **modules
        )
