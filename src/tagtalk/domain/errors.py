"""Errors that are the user's to mend. Each message names the cause and the remedy."""


class TagtalkError(Exception):
    """The root of every error that is shown as a message instead of a traceback."""


class UsageError(TagtalkError):
    """An argument, option or setting cannot be used."""


class UnreadableFile(TagtalkError):
    """A file cannot be read as a time series, or can be read in more than one way."""


class SourceError(TagtalkError):
    """The database could not answer."""


class Stopped(TagtalkError):
    """The user stopped the work."""


class ConnectionLost(SourceError):
    """The database cannot be reached just now. This may pass, so it is worth trying again."""


class LoginRefused(SourceError):
    """The user name, password or token is wrong. Trying again would only lock the account."""
