import pytest
from django.test import Client

from runs.models import Project


@pytest.fixture
def make_project(page):
    def make_project(name="Bluebird", **fields):
        reply = page.post("/projects/new/", {"name": name} | fields)
        return Project.objects.get(pk=reply.url.split("/")[-2])

    return make_project


@pytest.fixture
def private(make_project):
    return make_project("Hushhush", private="on")


@pytest.fixture
def their_page(colleague):
    client = Client()
    client.force_login(colleague)
    return client
