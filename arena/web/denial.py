"""How the site says no."""

from http import HTTPStatus

from arena.errors import UsageError


class Denial(UsageError):
    """Its text is for the person who asked, on a page, in the API or in a terminal."""

    def __init__(self, text: str, status: HTTPStatus = HTTPStatus.BAD_REQUEST) -> None:
        super().__init__(text)
        self.status = status
