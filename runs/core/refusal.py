class Refused(Exception):
    """An action that was not done, with the reason in words for the person who asked."""
