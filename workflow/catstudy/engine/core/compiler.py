"""Decorators that compile the engine.

Kernels allocate nothing, so they run without numba's reference counting. They do not use fastmath,
so a formula gives the same bits wherever it is inlined.

Left to itself numba optimises and assembles every function together with all that it calls, which
takes minutes for a deep call graph. Here that is done once, for the entry points.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

from numba import njit
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from catstudy.engine.core.cache import DigestCache

Function = TypeVar("Function", bound=Callable[..., Any])


class _Part(JITCodeLibrary):
    """Code that is only ever linked into a caller."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


class _Whole(JITCodeLibrary):
    def _optimize_final_module(self) -> None:
        # What should be vectorised is written in lanes; the other loops are a few steps long.
        passes, builder = self._codegen._module_pass_manager(opt=2, loop_vectorize=False)
        passes.run(self._final_module, builder)


def _compiler(library: type[JITCodeLibrary], **options: Any) -> Callable[..., Any]:
    class Pipeline(Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return njit(
        pipeline_class=Pipeline, _nrt=False, error_model="numpy", no_cfunc_wrapper=True, **options
    )


def kernel(function: Function) -> Function:
    """A function that only compiled code calls."""
    return _compiler(_Part, no_cpython_wrapper=True)(function)


def inline(function: Function) -> Function:
    """A kernel that is copied into its callers, which drop the results they do not use."""
    return _compiler(_Part, no_cpython_wrapper=True, forceinline=True)(function)


def entry(function: Function) -> Function:
    """A kernel that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = _compiler(_Whole, nogil=True)(function)
    dispatcher._cache = DigestCache(function)
    return dispatcher
