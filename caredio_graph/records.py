"""What passes between the layers: records and errors."""


class CaredioError(Exception):
    """A problem that the user can mend. The message names the cause and the fix."""


class InputError(CaredioError, ValueError):
    """A culture, question, file or setting that cannot be used."""


class ModelError(CaredioError):
    """A model that cannot be loaded or reached."""
