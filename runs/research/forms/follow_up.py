import re

from django import forms

from runs.research import background
from runs.research.forms.ask import QuestionForm


class FollowUpForm(QuestionForm):
    passage = forms.CharField(required=False)
    claims = forms.CharField(required=False)

    def clean_query(self) -> str:
        question: str = self.cleaned_data["query"]
        if (excess := len(question.encode()) - background.MAX_QUESTION_BYTES) > 0:
            share = len(question) * excess // len(question.encode()) + 1
            raise forms.ValidationError(
                f"That leaves no room for the background. Shorten it by about {share:,} "
                "characters, or start a new run."
            )
        return question

    def clean_passage(self) -> str:
        return background.cut(self.cleaned_data["passage"], background.MAX_PASSAGE_BYTES)

    def clean_claims(self) -> list[int]:
        return [int(number) for number in re.findall("[0-9]{1,9}", self.cleaned_data["claims"])]
