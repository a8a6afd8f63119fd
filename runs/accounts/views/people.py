from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from runs.accounts import invitations, people
from runs.accounts.forms import InviteForm
from runs.core import guard, permissions
from runs.core.http import Request, site_url
from runs.core.refusal import Refused


@never_cache
def index(request: Request) -> HttpResponse:
    permissions.require_admin(request.user, "invite people")
    form = InviteForm(request.POST or None, request.user)
    seed = _seed(request)

    def invite() -> str:
        person = form.cleaned_data["who"]
        if known := people.find(person):
            advice = "Make them a new link below" if known.is_active else "Reactivate them below"
            raise Refused(f"{known} already has an account. {advice}.")
        user = people.add(person, form.cleaned_data["role"])
        user.projects.set(form.cleaned_data["projects"])
        invitations.issue(user, request.user, seed)
        return "people"

    if guard.submit(request, form, invite):
        return link_page(request, seed)
    could_rejoin = list(people.deactivated_without_address()) if settings.OIDC_DOMAINS else []
    context = {"form": form, "people": people.entries(), "could_rejoin": could_rejoin}
    return render(request, "accounts/people.html", context)


@require_POST
def new_link(request: Request, user_id: int) -> HttpResponse:
    permissions.require_admin(request.user, "make such a link")
    user, seed = permissions.find(permissions.accounts(request.user), user_id), _seed(request)

    def issue() -> str:
        invitations.issue(user, request.user, seed)
        return "people"

    guard.press(request, issue)
    return link_page(request, seed)


def _seed(request: Request) -> str:
    asked = [request.POST.getlist(name) for name in InviteForm.base_fields]
    return invitations.new_seed(request.POST.get("token"), request.user.pk, request.path, asked)


def link_page(request: HttpRequest, seed: str) -> HttpResponse:
    """The answer to the POST itself, because a redirect would have to store the link."""
    if not (invitation := invitations.find(invitations.secret_of(seed))):
        return redirect("people")
    context = {
        "invitation": invitation,
        "is_newcomer": invitations.is_newcomer(invitation.user),
        "link": site_url(request) + invitations.path_of(seed),
    }
    response = render(request, "accounts/link.html", context)
    add_never_cache_headers(response)
    return response
