"""Django admin's times, written as the dashboard writes its own."""

DATETIME_FORMAT = "d M Y, H:i"
