"""Ghost from npm, on SQLite. Its clock is New York's.

It looks up outside hosts whatever its settings say, so it gets a network of its own, with only
loopback, and is reached through a socket file.
"""

import datetime
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx

from blogs.relay import Relay
from blogs.running import running
from programs import INSTALLED, require, unavailable
from served import PATIENCE, eventually

OWNER = {"email": "owner@example.com", "password": "made-up phrase for tests 7"}
_GHOST = INSTALLED / "ghost"
_APART = ["unshare", "--net", "--map-root-user"]


@contextmanager
def start_ghost():
    require(_GHOST / "installed", "unshare")
    if subprocess.run([*_APART, "true"], capture_output=True).returncode:
        unavailable("this user may not make the network namespace that Ghost is to run in")
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayonce-ghost-")))
        relay = stack.enter_context(Relay("http://ghost", socket=str(folder / "socket")))
        shutil.copytree(_GHOST / "content", folder / "content")
        settings = {
            "NODE_ENV": "production",
            "url": relay.url,
            "server__port": folder / "socket",
            "paths__contentPath": folder / "content",
            "database__client": "better-sqlite3",
            "database__connection__filename": folder / "ghost.db",
            "security__staffDeviceVerification": "false",
            "privacy__useTinfoil": "true",
            "privacy__useStructuredData": "true",
            "mail__transport": "stub",
        }
        command = [*_APART, INSTALLED / "node/bin/node", "index.js"]
        env = {"PATH": os.environ["PATH"], "HOME": folder} | settings
        process = stack.enter_context(running(command, folder / "log", cwd=_GHOST, env=env))

        def answers():
            assert process.poll() is None, (folder / "log").read_text()
            return httpx.get(f"{relay.url}/ghost/api/admin/site/", timeout=PATIENCE).is_success

        eventually(answers, "Ghost")
        yield Ghost(folder, relay, stack.enter_context(httpx.Client(timeout=PATIENCE)))


class Ghost:
    def __init__(self, folder, relay, http):
        self.folder, self.relay, self.url, self._http = folder, relay, relay.url, http
        self.api(
            "POST", "authentication/setup", setup=OWNER | {"name": "Owner", "blogTitle": "Test"}
        )
        login = {"username": OWNER["email"], "password": OWNER["password"]}
        self._send("POST", "session", json=login)
        self.api("PUT", "settings", settings={"key": "timezone", "value": "America/New_York"})
        made = self.api("POST", "integrations", {"include": "api_keys"}, integrations={"name": "T"})
        keys = {key["type"]: key["secret"] for key in made["integrations"][0]["api_keys"]}
        self.variables = {"BLOG_SECRET": keys["admin"]}
        self.table = {"kind": "ghost", "url": self.url, "key_env": "BLOG_SECRET"}

    def api(self, method, route, query=None, **resources):
        body = {name: [resource] for name, resource in resources.items()} or None
        response = self._send(method, route, params=query, json=body)
        return response.content and response.json()

    def _send(self, method, route, **request):
        url, origin = f"{self.url}/ghost/api/admin/{route}/", {"Origin": self.url}
        response = self._http.request(method, url, headers=origin, **request)
        assert response.is_success, response.text
        return response

    def reset(self):
        self.relay.reset()
        for post in self.posts():
            self.delete(post)
        shutil.rmtree(self.folder / "content/images", ignore_errors=True)
        self.relay.reset()

    def posts(self):
        query = {"formats": "lexical", "order": "created_at asc, id asc", "limit": 100}
        return [
            post
            | {
                "status": post["status"].replace("published", "live"),
                "date": post["published_at"]
                and datetime.datetime.fromisoformat(post["published_at"]),
                "text": post["lexical"] or "",
            }
            for post in self.api("GET", "posts", query)["posts"]
        ]

    def images(self):
        """Ghost keeps each upload as NAME_o, beside the copy that it serves."""
        originals = self.folder.glob("content/images/[0-9]*/*/*_o*")
        return [file.name.replace("_o", "") for file in originals]

    def page(self, post):
        return httpx.get(post["url"], timeout=PATIENCE).raise_for_status().text

    def add(self, title, slug, marker=""):
        post = {"title": title, "slug": slug, "html": "<p>Theirs.</p>", "status": "published"}
        self.api("POST", "posts", {"source": "html"}, posts=post | {"codeinjection_foot": marker})

    def change(self, post, **fields):
        self.api("PUT", f"posts/{post['id']}", posts=fields | {"updated_at": post["updated_at"]})

    def replace(self, post, old, new):
        self.change(post, lexical=post["text"].replace(old, new))

    def unpublish(self, post):
        self.change(post, status="draft")

    def delete(self, post):
        self.api("DELETE", f"posts/{post['id']}")
