"""A request's body, whether its length was given or it came in chunks."""

from django.http import HttpRequest

from runs.seltz import errors

MAX_BYTES = 2_000_000  # The longest query and schema fit, even written in escapes.


def read_body(request: HttpRequest) -> bytes:
    # Django takes a body without a length for an empty one. The server knows where it ends.
    is_chunked = request.META.get("wsgi.input_terminated") and not request.META.get(
        "CONTENT_LENGTH"
    )
    stream, body = request.META["wsgi.input"] if is_chunked else request, bytearray()
    while part := stream.read(2**16):
        body += part
        if len(body) > MAX_BYTES:
            raise errors.InvalidRequest(f"The body is longer than {MAX_BYTES:,} bytes")
    return bytes(body)
