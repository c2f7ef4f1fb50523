"""The iterators that `find` returns, which read their records a chunk at a time."""

from collections import deque
from collections.abc import Awaitable, Callable
from typing import Any, Generic, Self, TypeVar

from trax_sm.commits.runtime.queries import Finder
from trax_sm.commits.shapes import Shape
from trax_sm.persistence.database.steps import Operation

S = TypeVar("S", bound=Shape)


class _Found(Generic[S]):
    def __init__(self, finder: Finder) -> None:
        self._finder = finder
        self._ready: deque[S] = deque()

    def __bool__(self) -> bool:
        raise TypeError("Nothing has been read yet. To ask if there are any, use books.exists().")

    @property
    def next(self) -> str | None:
        """The cursor to pass as `after` for the next page, or None if this page is the last.

        Raises:
            RuntimeError: If this page's records have not all been iterated yet.
        """
        if self._ready or not self._finder.is_done:
            raise RuntimeError("`next` is known once all the records have been gone through.")
        return self._finder.next


class Found(_Found[S]):
    """An iterator over the records of one `Books.find`.

    It reads them as they are needed, and can be iterated only once. It has no length and no truth
    value, so use `Books.count` and `Books.exists`.
    """

    def __init__(self, finder: Finder, run: Callable[[Operation[Any]], Any]) -> None:
        super().__init__(finder)
        self._run = run

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> S:
        if not (self._ready or self._finder.is_done):
            self._ready += self._run(self._finder.next_chunk())
        if not self._ready:
            raise StopIteration
        return self._ready.popleft()


class AsyncFound(_Found[S]):
    """As `Found`, for `AsyncBooks.find` and `async for`."""

    def __init__(self, finder: Finder, run: Callable[[Operation[Any]], Awaitable[Any]]) -> None:
        super().__init__(finder)
        self._run = run

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> S:
        if not (self._ready or self._finder.is_done):
            self._ready += await self._run(self._finder.next_chunk())
        if not self._ready:
            raise StopAsyncIteration
        return self._ready.popleft()
