"""Metrics and health over HTTP. A thread serves them, so they answer even if the loop hangs."""

import socket
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from socketserver import ThreadingMixIn
from wsgiref.simple_server import WSGIRequestHandler, WSGIServer, make_server
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

import prometheus_client

from worker.errors import UserError
from worker.settings import Address

Checks = dict[str, Callable[[], str]]


class _Handler(WSGIRequestHandler):
    timeout = 10

    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def serving(
    address: Address, registry: prometheus_client.CollectorRegistry, checks: Checks
) -> Iterator[None]:
    class Server(ThreadingMixIn, WSGIServer):
        address_family = address.family
        daemon_threads = True

        def handle_error(self, *_: object) -> None:
            """A client that hangs up, or says nothing, is no event."""

    try:
        server = make_server(address.host, address.port, _pages(registry, checks), Server, _Handler)
    except OSError as error:
        raise UserError(
            f"Cannot serve metrics at {address}: {error.strerror}. Give --listen a free port on "
            "this machine; each process needs its own."
        ) from None
    threading.Thread(target=server.serve_forever, args=[5], daemon=True).start()
    with server:
        try:
            yield
        finally:
            with suppress(OSError):
                server.socket.shutdown(socket.SHUT_RDWR)  # which wakes the thread
            server.shutdown()


def _pages(registry: prometheus_client.CollectorRegistry, checks: Checks) -> WSGIApplication:
    metrics: WSGIApplication = prometheus_client.make_wsgi_app(registry)

    def page(request: WSGIEnvironment, respond: StartResponse) -> Iterable[bytes]:
        path, status, text = request["PATH_INFO"], "200 OK", "ok"
        if path == "/metrics":
            return metrics(request, respond)
        if path not in checks:
            status, text = "404 Not Found", f"see {', '.join(['/metrics', *checks])}"
        elif complaint := checks[path]():
            status, text = "503 Service Unavailable", complaint
        respond(status, [("Content-Type", "text/plain")])
        return [f"{text}\n".encode()]

    return page
