"""The process that `downloads.py` starts."""

import gc
import io
import os
import pickle
import signal
import sys

# Pages come first. At 19, a busy machine would starve a download until the proxy gave up.
NICENESS = 10


def give_way() -> None:
    os.nice(NICENESS)
    # Even at low priority a process ends its time slice first, so one core stays free of them.
    if sys.platform == "linux" and len(cores := sorted(os.sched_getaffinity(0))) > 1:
        os.sched_setaffinity(0, cores[1:])


def main() -> None:
    give_way()
    gc.disable()  # While importing, which makes no garbage.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)  # To end quietly if the web server has.
    output, sys.stdout = sys.stdout.buffer, sys.stderr

    import django
    from django.core.handlers.wsgi import WSGIRequest

    django.setup()
    view, environ, user, args, kwargs = pickle.load(sys.stdin.buffer)
    # A run and its texts refer to each other, so only a collection frees them. With all that is
    # loaded so far set aside, frequent ones are cheap.
    gc.freeze()
    gc.set_threshold(2000, 1, 1)
    gc.enable()
    request = WSGIRequest(environ | {"wsgi.input": io.BytesIO()})
    request.user = user
    response = view(request, *args, **kwargs)
    pickle.dump((response.status_code, dict(response.headers)), output)
    output.flush()
    for chunk in response:
        output.write(chunk)
    output.flush()


if __name__ == "__main__":
    main()
