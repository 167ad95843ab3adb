"""A strict OpenID provider on loopback, which can also be told to misbehave."""

import hashlib
import json
import re
import secrets
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey, KeySet

CLIENT_ID, CLIENT_SECRET = "tunediff", "a-client-secret"
REDIRECT_URI = re.compile(r"http://(testserver|127\.0\.0\.1:\d+)/sign-in/oidc")


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer = f"http://127.0.0.1:{self.server_port}"
        self.key = ECKey.generate_key("P-256", {"kid": "1"})
        self.codes = {}
        self.behave()

    def behave(self):
        self.claims = {"sub": "42", "email": "Second@example.com", "name": "Second"}
        self.userinfo = {}
        self.metadata = {
            "issuer": self.issuer,
            "authorization_endpoint": f"{self.issuer}/authorize",
            "token_endpoint": f"{self.issuer}/token",
            "userinfo_endpoint": f"{self.issuer}/userinfo",
            "jwks_uri": f"{self.issuer}/keys",
        }
        self.sign = lambda claims: jwt.encode({"alg": "ES256", "kid": "1"}, claims, self.key)

    def authorize(self, query):
        fixed = ("client_id", "response_type", "code_challenge_method")
        assert [query[name] for name in fixed] == [CLIENT_ID, "code", "S256"]
        assert REDIRECT_URI.fullmatch(query["redirect_uri"])
        assert "openid" in query["scope"].split()
        code = secrets.token_urlsafe()
        self.codes[code] = query
        return f"{query['redirect_uri']}?{urlencode({'code': code, 'state': query['state']})}"

    def redeem(self, form, authorization):
        if authorization != f"Basic {b64encode(f'{CLIENT_ID}:{CLIENT_SECRET}'.encode()).decode()}":
            return 401, {"error": "invalid_client"}
        request = self.codes.pop(form["code"], None)
        if not request or form["redirect_uri"] != request["redirect_uri"]:
            return 400, {"error": "invalid_grant"}
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        if urlsafe_b64encode(digest).decode().rstrip("=") != request["code_challenge"]:
            return 400, {"error": "invalid_grant", "error_description": "PKCE failed"}
        now = int(time.time())
        claims = {"iss": self.issuer, "aud": CLIENT_ID, "iat": now, "exp": now + 300}
        claims |= {"nonce": request["nonce"], **self.claims}
        token = self.sign({name: value for name, value in claims.items() if value is not None})
        return 200, {"access_token": "access", "token_type": "Bearer", "id_token": token}


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, url = self.server, urlsplit(self.path)
        if url.path == "/authorize":
            self.answer(302, {}, provider.authorize(dict(parse_qsl(url.query))))
            return
        documents = {
            "/.well-known/openid-configuration": provider.metadata,
            "/keys": KeySet([provider.key]).as_dict(private=False),
        }
        if self.headers["Authorization"] == "Bearer access":
            documents["/userinfo"] = provider.userinfo
        self.answer(200 if url.path in documents else 404, documents.get(url.path))

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        self.answer(*self.server.redeem(form, self.headers["Authorization"]))

    def answer(self, status, body, location=None):
        self.send_response(status)
        if location:
            self.send_header("Location", location)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *_):
        pass


@contextmanager
def running_provider():
    with Provider() as provider:
        Thread(target=provider.serve_forever, args=[0.02], daemon=True).start()
        yield provider
        provider.shutdown()
