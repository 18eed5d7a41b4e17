"""Stands between a client and a server on loopback, and loses replies."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx2


class Proxy:
    """`on_post` runs once the server has answered the next POST, whose reply is then lost.
    While `canned` holds a status, headers and a body, the server is not asked."""

    def __init__(self, target, tls=None):
        self.target, self.on_post, self.canned, self.requests = target, None, None, 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Relay)
        self._server.proxy = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self._server.server_port}"

    def lose_next_reply(self, then=lambda: None):
        self.on_post = then

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,)).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()


class _Relay(BaseHTTPRequestHandler):
    def do_GET(self):
        proxy = self.server.proxy
        proxy.requests += 1
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        status, headers, reply = proxy.canned or self._forward(proxy.target, body)
        if self.command == "POST" and proxy.on_post:
            lose, proxy.on_post = proxy.on_post, None
            lose()
            return
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(reply)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(reply)

    do_POST = do_GET

    def _forward(self, target, body):
        headers = {"Authorization": self.headers["Authorization"]}
        try:
            with httpx2.Client(headers=headers, trust_env=False, verify=False) as client:
                reply = client.request(self.command, target + self.path, content=body)
        except httpx2.TransportError:
            return 502, {}, b"<html>Bad Gateway</html>"
        return reply.status_code, {}, reply.content

    def log_message(self, *_):
        pass
