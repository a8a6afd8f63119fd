import gc
import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "seltzdash.settings")

# A result page makes tens of thousands of short-lived objects. Looking for cycles among them
# every 700, which is the default, costs a tenth of its time.
gc.set_threshold(30_000)

application = get_wsgi_application()
gc.freeze()  # What is loaded by now stays, so a collection need not walk it in some request.
