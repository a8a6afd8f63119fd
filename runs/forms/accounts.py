from django.contrib.auth.forms import BaseUserCreationForm

from runs.models import Role, User


class FirstAdminForm(BaseUserCreationForm[User]):
    class Meta:
        model = User
        fields = ["username"]

    def save(self, commit: bool = True) -> User:
        self.instance.role = Role.ADMIN
        return super().save(commit)
