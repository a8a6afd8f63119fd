import logging
import re


class Formatter(logging.Formatter):
    """Hides one-time links, because Django logs the path of any request that breaks."""

    def format(self, record: logging.LogRecord) -> str:
        return re.sub(r"(/invitation/|/setup/)\w+", r"\1…", super().format(record))
