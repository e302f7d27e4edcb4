"""The ways in which a request ends without a result."""


class DefscribeError(Exception):
    """A failure whose message tells the user the cause and, where there is one, the remedy."""


class UnusableOutputError(DefscribeError):
    """The model ran, but wrote nothing that may be shown or inserted."""


class LeftAloneError(DefscribeError):
    """Nothing is wrong, but nothing was changed either; the message says why."""


class CancelledError(Exception):
    """The work is no longer wanted, or has to give way to more urgent work."""
