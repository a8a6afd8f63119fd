"""Ten people browse and submit while a large table is started, refreshed, checked and so on.

Also thirty tabs on a finished table while another runs.
"""

import random
import re
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from threading import Event
from urllib.parse import urlencode

from benchmarks.measure import Browser, cpu_seconds, p95, processes, report
from benchmarks.site import Site
from benchmarks.text import COMMON, FLAT_SCHEMA, ROW_QUERY, rows_file
from tests.support.flaky import FlakySeltz
from tests.support.forms import hidden
from tests.support.processes import Session

PEOPLE, TABS = 10, 30
THINKING = (0.2, 1.8)  # Seconds between one person's requests.
ADD_PEOPLE = f"""
from runs.models import User
admin = User.objects.get(username="admin")
for number in range({PEOPLE}):
    User.objects.create(username=f"person{{number}}", password=admin.password, monthly_limit=1000)
"""
ADD_PROJECT = """
project = Project.objects.create(name="Moved", owner=User.objects.first(), is_private=True)
project.members.set(User.objects.all())
print(project.pk)
"""
# The worker needs minutes to build 20,000 rows, and then again to mark them as not sent.
DROP_THE_REST = """
from runs.core.lock import write_lock
with write_lock():
    Slice.objects.all().delete()
    Answer.objects.filter(is_waiting=True).update(is_waiting=False)
    unsent = Run.objects.filter(status="queued", batch__isnull=False, attempt=None)
    unsent.update(status="cancelled", cost=0)
    Row.objects.filter(is_outdated=True).update(is_outdated=False)
    OutdatedDocument.objects.all().delete()
"""


def browser_of(site, session):
    cookies = "; ".join(f"{name}={value}" for name, value in session.cookies.items())
    return Browser(site.server.port, Cookie=cookies)


class Person:
    def __init__(self, site, number, pages):
        with closing(Session(site.server.url, f"person{number}")) as session:
            self.browser, self.csrf = browser_of(site, session), session.cookies["csrftoken"]
        self.dice, self.pages = random.Random(number), pages

    def work(self, done, times):
        """One request in ten asks a question."""
        self.browser.connection.close()  # The server may have dropped it meanwhile.
        while not done.wait(self.dice.uniform(*THINKING)):
            try:
                if self.dice.random() < 0.1:
                    times["submit"].append(self.submit())
                else:
                    times["browse"].append(self.browser.get(self.dice.choice(self.pages)()))
            except (AssertionError, OSError) as error:
                times["errors"].append(error)
                self.browser.connection.close()

    def submit(self):
        form = {"query": f"Who makes part {self.dice.random()}?", "csrfmiddlewaretoken": self.csrf}
        return self.browser.post("/runs/new/", urlencode(form))


@contextmanager
def watching(site, people, name, idle=None):
    """The people work for as long as the block lasts. Gives their times."""
    times, done, logged = defaultdict(list), Event(), len(site.server.log)
    with ThreadPoolExecutor(len(people)) as pool:
        working = [pool.submit(person.work, done, times) for person in people]
        try:
            yield times
        finally:
            done.set()
    for each in working:
        each.result()
    log = site.server.log[logged:]
    times["all"] = times["browse"] + times["submit"]
    report(f"{name}: p95 of {len(times['all'])} requests", p95(times["all"]))
    if idle:
        report(f"{name}: p95, as a multiple of idle", p95(times["all"]) / p95(idle["all"]), "x")
    report(f"{name}: slowest of {len(times['submit'])} submits", max(times["submit"], default=0))
    report(f"{name}: errors", len(times["errors"]) + log.count("Traceback"), "errors")
    holds = re.findall(r"The write lock was held for (\d+) ms by (.*)", log)
    report(f"{name}: write locks held over 250 ms", len(holds), "holds")
    if holds:
        held, holder = max((int(held), holder) for held, holder in holds)
        report(f"{name}: the longest hold, by {holder}", held)


def pay(site, url, preview, **form):
    """Press the button under a preview. Returns the batch's address."""
    reply = site.session.send_form(url, **form, **hidden(preview), start="all")
    assert reply.status_code == 302, reply.text[-3000:]
    return reply.headers["location"]


def start(site, count):
    form = {"query": ROW_QUERY, "output_schema": FLAT_SCHEMA}
    csrf = {"csrfmiddlewaretoken": site.session.cookies["csrftoken"]}
    token = hidden(site.session.get("/tables/new/"))
    files = {"file": ("rows.csv", rows_file(count))}
    preview = site.session.post("/tables/new/", data=form | csrf | token, files=files)
    return pay(site, "/tables/new/", preview, **form)


def stop(site, batch):
    assert site.session.send_form(f"{batch}stop/", under_way="cancel").status_code == 302


def move(site, url, project):
    table = url.split("/")[-2]
    assert site.session.send_form("/work/move/", table=table, project=project).status_code == 302


def tabs(site, url, seconds):
    """Each asks as often as the page says. Only the web server's processes are counted."""
    browser = browser_of(site, site.session)
    browser.get(url)
    page = browser.body.decode()
    headers = {"HX-Request": "true", "X-Seen": re.search(r'data-seen="([^"]*)"', page)[1]}
    every = float(re.search(r'id="refresher"[^>]*every ([\d.]+)s', page)[1])
    web = [pid for pid in processes(site.server.popen.pid) if is_web(pid)]
    before, began = cpu_seconds(site.server.popen.pid, web), time.monotonic()
    for number in range(int(seconds / every * TABS)):
        time.sleep(max(0, began + number * every / TABS - time.monotonic()))
        browser.get(url, expect=204, **headers)
    share = (cpu_seconds(site.server.popen.pid, web) - before) / (time.monotonic() - began)
    name = f"{TABS} tabs on a finished table while another runs, each asking every {every:g} s"
    report(f"{name}: the web server's share of a core", share * 100, "%")


def is_web(pid):
    with open(f"/proc/{pid}/maps") as maps:
        return "granian" in maps.read()


def measure(folder, database, scale=1.0):
    count, seconds = int(20_000 * scale), max(8, 60 * scale)
    with Site(folder / "crowd", database) as site:
        site.seltz = FlakySeltz(slow=True)
        site.callback(site.seltz.stop)
        site.settings["SELTZ_BASE_URL"] = site.seltz.url
        site.seed_history(1000)
        site.shell("Project.objects.update(is_private=False)")
        runs, dice = site.ids, random.Random(0)
        small = f"/tables/{site.seed('table(100)')[0]}/"
        large = f"/tables/{site.seed(f'table({count}, sources=25)')[0]}/"
        site.shell(ADD_PEOPLE)
        pages = [
            lambda: "/runs/",
            lambda: f"/runs/?q={COMMON}",
            lambda: f"/runs/{dice.choice(runs)}/",
            lambda: "/runs/new/",
            lambda: "/tables/",
            lambda: small,
            lambda: large,
        ]
        with site.serving() as browser:
            people = [Person(site, number, pages) for number in range(PEOPLE)]
            browser.median(page() for page in pages * 4)
            with watching(site, people, "Ten people, and no large job") as idle:
                time.sleep(seconds)

            def during(what):
                return watching(site, people, f"Ten people while {count:,} rows are {what}", idle)

            with during("started"):
                batch = start(site, count)
                time.sleep(seconds)
            tabs(site, large, seconds / 2)
            with during("cancelled"):
                stop(site, batch)
                time.sleep(seconds)
            site.shell(DROP_THE_REST)
            project = site.shell(ADD_PROJECT)
            with during("moved to a private project"):
                move(site, large, project)
                time.sleep(seconds / 2)
            assert site.shell(f"print(Run.objects.filter(project={project}).count())") >= count
            with during("refreshed"):
                batch = pay(site, f"{large}refresh/", site.session.get(f"{large}refresh/"))
                time.sleep(seconds)
            stop(site, batch)
            site.shell(DROP_THE_REST)
            with during("checked, with 25 sources each"):
                pay(site, f"{large}check/", site.session.get(f"{large}check/"))
                time.sleep(seconds)
