import re
from typing import Any

from django.db import migrations, models
from django.db.models.functions import Length
from django.utils import timezone

# Version 0.1 kept no status code, so an error page can be told only by its few words.
SHORT_PAGE = 1000
ERROR_PAGE = re.compile(
    r"^\W*(?:error|http) [45][0-9]{2}\b|^\W*[45][0-9]{2}\W{1,5}(?:error|forbidden|unauthori[sz]ed"
    r"|(?:page )?not found|gone|too many requests|internal server error|bad gateway"
    r"|service (?:temporarily )?unavailable|gateway time)"
    r"|^\W*(?:[45][0-9]{2}\W*)?(?:access denied|forbidden|(?:page )?not found"
    r"|service (?:temporarily )?unavailable)\W*$",
    re.IGNORECASE | re.MULTILINE,
)


def mark_unreadable_pages(apps: Any, editor: Any) -> None:
    """They stay billed, and their links still open."""
    pages = apps.get_model("runs", "StoredPage").objects
    for pk, error in list(pages.filter(error__regex="^[a-z_]+: .").values_list("pk", "error")):
        pages.filter(pk=pk).update(error=error.partition(": ")[2])
    fetched = pages.exclude(fetched_at=None).alias(length=Length("text"))
    for pk, text in list(fetched.filter(length__lt=SHORT_PAGE).values_list("pk", "text")):
        if not re.search(r"[^\W_]", re.sub(r"(?s)!\[.*?\]\(.*?\)|<.*?>", "", text)):
            pages.filter(pk=pk).update(error="The page had no text")
        elif ERROR_PAGE.search(text):
            pages.filter(pk=pk).update(error="The site answered with an error page")
    for pk, url in list(pages.exclude(due_at=None).values_list("pk", "url")):
        if url != url.strip():
            pages.filter(pk=pk).update(due_at=None, cost=0, error="The address is not valid")


def match_again(apps: Any, editor: Any) -> None:
    """Version 0.1 took chance matches for evidence. The pages are stored, so this is free."""
    apps.get_model("runs", "Check").objects.filter(asked_at=None).update(asked_at=timezone.now())


class Migration(migrations.Migration):
    dependencies = [
        ("runs", "0006_api_runs_and_pasted_addresses"),
    ]

    operations = [
        migrations.RemoveConstraint(
            model_name="storedpage",
            name="page_once",
        ),
        migrations.AddField(
            model_name="storedpage",
            name="final_url",
            field=models.CharField(blank=True, help_text="If it was redirected.", max_length=2048),
        ),
        migrations.AddField(
            model_name="storedpage",
            name="paused_until",
            field=models.DateTimeField(
                db_index=True, help_text="Seltz asked us to fetch no page before this.", null=True
            ),
        ),
        migrations.AlterField(
            model_name="storedpage",
            name="error",
            field=models.CharField(
                blank=True, help_text="Why it could not be read.", max_length=300
            ),
        ),
        migrations.AddIndex(
            model_name="storedpage",
            index=models.Index(fields=["scope", "url"], name="page_by_address"),
        ),
        migrations.AddConstraint(
            model_name="storedpage",
            constraint=models.UniqueConstraint(
                condition=models.Q(("error", "")), fields=("scope", "url"), name="good_page_once"
            ),
        ),
        migrations.RunPython(mark_unreadable_pages),
        migrations.RunPython(match_again),
    ]
