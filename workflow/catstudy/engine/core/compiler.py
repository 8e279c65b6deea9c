"""Decorators that compile the engine.

Kernels allocate nothing, so they run without numba's reference counting. They do not use fastmath,
so a formula gives the same bits wherever it is inlined.

Left to itself numba optimises and assembles every function together with all that it calls, which
takes minutes for a deep call graph. Here that is done once, for the entry points.
"""

from collections.abc import Callable
from types import SimpleNamespace
from typing import Any, TypeVar

import llvmlite.binding as llvm
from numba import njit, types
from numba.core.ccallback import CFunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from catstudy.engine.core.cache import ClosureCache, EntryCache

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
        options = llvm.create_pipeline_tuning_options(speed_level=2)
        options.loop_vectorization = options.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, options)
        builder.getModulePassManager().run(self._final_module, builder)


class _Sealed(JITCodeLibrary):
    """Hides all that it calls. Numba's symbols are unique only within the process that made them,
    so two cached functions could otherwise end up calling each other's helpers."""

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        super()._optimize_final_module()


def _pipeline(library: type[JITCodeLibrary]) -> type[Compiler]:
    class Pipeline(Compiler):
        def compile_extra(self, function: Any) -> Any:
            self.state.library = library(self.state.targetctx.codegen(), function.__qualname__)
            self.state.library.enable_object_caching()
            return super().compile_extra(function)

    return Pipeline


def _compiler(library: type[JITCodeLibrary], **options: Any) -> Callable[..., Any]:
    options |= {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    return njit(pipeline_class=_pipeline(library), **options)


def kernel(function: Function) -> Function:
    """A function that only compiled code calls."""
    return _compiler(_Part, no_cpython_wrapper=True)(function)


def inline(function: Function) -> Function:
    """A kernel that is copied into its callers, which drop the results they do not use."""
    return _compiler(_Part, no_cpython_wrapper=True, forceinline=True)(function)


def entry(function: Function) -> Function:
    """A kernel that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = _compiler(_Whole, nogil=True)(function)
    dispatcher._cache = EntryCache(function)
    return dispatcher


def callback(function: Function, arguments: tuple[Any, ...], contents: str) -> Any:
    """A C function that returns an integer. It is cached under `contents`: all that it reaches."""
    compiled: Any = CFunc(function, (arguments, types.int64), {}, {}, _pipeline(_Sealed))
    compiled._cache = ClosureCache(function, contents)
    compiled.compile()
    return compiled
