import base64
from typing import Any

from django import forms

from runs.core.ids import parse_id
from runs.evidence.budgets import PAGES_OF_A_ROW, BudgetForm
from runs.research.forms.ask import QuestionForm
from runs.tables import refresh
from runs.tables.actions import File
from runs.tables.files.limits import MAX_BYTES


class RowsForm(forms.Form):
    """A file, or rows that were pasted or typed."""

    file = forms.FileField(required=False, allow_empty_file=True)
    rows = forms.CharField(required=False, strip=False)

    def __init__(self, data: Any, *args: Any, **kwargs: Any) -> None:
        if data and (header := data.get("add_header")):
            data = data.copy()
            data["rows"] = f"{header}\n{data.get('rows', '')}"
        super().__init__(data, *args, **kwargs)
        self.file_name, self.content = self._upload()

    def _upload(self) -> tuple[str, bytes]:
        """A browser cannot show a form with its file again, so the form carries it along."""
        if upload := self.files.get("file"):
            return str(upload.name), upload.read(MAX_BYTES + 1)
        if self.data.get("rows", "").strip():
            return "", b""
        name, _, encoded = self.data.get("carried", "").rpartition("/")
        try:
            return name, base64.urlsafe_b64decode(encoded)
        except ValueError:
            return "", b""

    @property
    def carried(self) -> str:
        if not self.file_name or len(self.content) > MAX_BYTES:
            return ""
        return f"{self.file_name}/{base64.urlsafe_b64encode(self.content).decode()}"

    def clean(self) -> None:
        pasted = self.cleaned_data.get("rows", "").strip()
        if self.file_name and pasted:
            self.add_error("rows", "There is both a file and pasted rows. Keep only one.")
        elif not self.file_name and not pasted:
            self.add_error("rows", "Choose a file, or paste or type rows.")

    @property
    def keeps_closing(self) -> bool:
        return "keep_closing" in self.data or "take_closing" in self.data

    def rows_file(self) -> File:
        content = self.content or self.cleaned_data["rows"].encode()
        return File(self.file_name, content, self.keeps_closing)


class RowBudgetForm(BudgetForm):
    usual_pages = PAGES_OF_A_ROW


class RowQuestionForm(RowBudgetForm, QuestionForm):
    pass


class NewTableForm(RowsForm, RowQuestionForm):
    name = forms.CharField(required=False, max_length=200)


class FromRunForm(RowQuestionForm):
    name = forms.CharField(required=False, max_length=200)


class RefreshForm(forms.Form):
    CHOICES = [
        ("missing", "What is missing, failed or stale"),
        ("empty", "Empty cells"),
        ("older", "Cells older than"),
        ("all", "Everything"),
    ]
    cells = forms.ChoiceField(choices=CHOICES, required=False)
    days = forms.CharField(required=False)

    def clean(self) -> dict[str, Any]:
        choice, days = (
            self.cleaned_data.get("cells") or "all",
            parse_id(self.cleaned_data.get("days", "")),
        )
        if choice == "older" and (days is None or days > 36_500):
            raise forms.ValidationError("Give a whole number of days.")
        older = refresh.older_than(days or 0) if choice == "older" else refresh.ALL
        return {"cells": {"missing": refresh.MISSING, "empty": refresh.EMPTY}.get(choice, older)}


class SearchForm(forms.Form):
    count = forms.IntegerField(label="How many more", min_value=1, max_value=200, initial=5)


class NameForm(forms.Form):
    name = forms.CharField(max_length=200)


class InputForm(forms.Form):
    text = forms.CharField(required=False, max_length=5000)
