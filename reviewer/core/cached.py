"""`cached_property` without a lock, and its like for methods.

Python 3.11's holds one lock for all instances of a class, so threads working on different instances wait
for one another. Here two threads may at worst both compute the same value.
"""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any, TypeVar, cast

__all__ = ["cached_method", "cached_property"]

Method = TypeVar("Method", bound=Callable[..., Any])

if TYPE_CHECKING:
    from functools import cached_property
else:

    class cached_property:
        def __init__(self, function):
            self._function, self.__doc__ = function, function.__doc__

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self._function.__name__, self._function(instance))


def cached_method(method: Method) -> Method:
    """The results are kept by the instance, and so go with it. `functools.cache` would keep it alive."""
    name = f"_results_of_{method.__name__}"

    @wraps(method)
    def cached(instance: object, *arguments: object) -> object:
        results = vars(instance).setdefault(name, {})
        if arguments not in results:
            results[arguments] = method(instance, *arguments)
        return results[arguments]

    return cast(Method, cached)
