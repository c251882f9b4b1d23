"""A web server on loopback, for setsuna to post to."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        code, *headers = self.server.answers.pop(0) if self.server.answers else (self.server.usual,)
        self.server.take(self, body, code)
        self.send_response(code)
        for name, value in [("Content-Length", "0"), *headers]:
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *arguments):
        pass


@contextmanager
def receiving(take, usual):
    """It calls `take(request, body, status)`. Its `answers`, each a status and headers, come before
    the usual status."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.take, server.usual, server.answers = take, usual, []
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()
