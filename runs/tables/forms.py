import base64
from typing import Any

from django import forms

from runs.core import guard, spending, submit
from runs.research.forms.ask import QuestionForm
from runs.tables import plan
from runs.tables.files.limits import MAX_BYTES, TableError


class BatchForm(QuestionForm):
    file = forms.FileField(required=False, allow_empty_file=True)
    rows = forms.CharField(required=False, strip=False)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.file_name, self.content = self._upload()
        self.plan: plan.Plan | None = None

    def _upload(self) -> tuple[str, bytes]:
        """A browser cannot show a form with its file again, so the form carries it along."""
        if upload := self.files.get("file"):
            return str(upload.name), upload.read(MAX_BYTES + 1)
        name, _, encoded = self.data.get("table", "").rpartition("/")
        try:
            return (
                ("", b"")
                if self.data.get("rows", "").strip()
                else (name, base64.urlsafe_b64decode(encoded))
            )
        except ValueError:
            return "", b""

    @property
    def carried(self) -> str:
        if not self.file_name or len(self.content) > MAX_BYTES:
            return ""
        return f"{self.file_name}/{base64.urlsafe_b64encode(self.content).decode()}"

    def clean(self) -> None:
        pasted, query = self.cleaned_data.get("rows", ""), self.cleaned_data.get("query")
        if self.file_name and pasted.strip():
            self.add_error("rows", "There is both a file and pasted rows. Keep only one.")
        elif not self.file_name and not pasted.strip():
            self.add_error("rows", "Choose a file or paste rows, with the header first.")
        elif query and not self.is_editing:
            try:
                self.plan = plan.make(self.content or pasted.encode(), query, submit.MAX_QUERY)
            except TableError as error:
                self.add_error("rows", str(error))

    def shown(self) -> guard.Shown:
        """Stands for exactly what the preview shows."""
        if self.plan is None or self.errors:
            return {}
        cost = spending.price(self.cleaned_data["effort"]) * len(self.plan.questions)
        return guard.price(cost) | {"preview": guard.version(self.plan.rows, self.run_request())}
