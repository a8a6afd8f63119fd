import hashlib

from django.db import models


class Schema(models.Model):
    """A schema's text, stored once however many runs use it."""

    digest = models.CharField(max_length=64, primary_key=True)
    text = models.TextField()

    def __str__(self) -> str:
        return self.text

    @classmethod
    def of(cls, text: str) -> "Schema | None":
        if not text:
            return None
        digest = hashlib.sha256(text.encode()).hexdigest()
        if not cls.objects.filter(pk=digest).exists():
            cls.objects.create(digest=digest, text=text)
        return cls(digest, text)
