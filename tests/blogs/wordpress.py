"""WordPress on MariaDB, both from Debian's packages. Its clock is New York's."""

import datetime
import getpass
import json
import os
import shutil
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from html import unescape
from pathlib import Path

import httpx

from blogs.relay import Relay
from blogs.running import running
from programs import browser_page, require
from served import PATIENCE, eventually, free_port

_SOURCE = Path("/usr/share/wordpress")
_PATH = f"{os.environ['PATH']}:/usr/sbin"
_CONFIG = """<?php
define('WP_HTTP_BLOCK_EXTERNAL', true); define('DISABLE_WP_CRON', true);
define('DB_NAME', 'wp'); define('DB_USER', 'root'); define('DB_PASSWORD', '');
define('DB_HOST', 'localhost:{folder}/db.sock'); define('DB_CHARSET', 'utf8mb4');
define('WP_HOME', '{url}'); define('WP_SITEURL', WP_HOME);
define('WP_ENVIRONMENT_TYPE', 'local');  // or application passwords need https
$table_prefix = 'wp_'; require_once ABSPATH . 'wp-settings.php';
"""
_INSTALL = """<?php
define('WP_INSTALLING', true); $_SERVER['HTTP_HOST'] = '127.0.0.1';
function wp_mail() { return true; }
require 'www/wp-load.php'; require ABSPATH . 'wp-admin/includes/upgrade.php';
wp_install('Test', 'admin', 'admin@example.invalid', 0, '', wp_generate_password());
update_option('timezone_string', 'America/New_York');
update_option('default_pingback_flag', 0); update_option('show_avatars', 0);
foreach (['editor', 'author', 'contributor'] as $role) {
  $id = wp_insert_user(['user_login' => $role, 'user_pass' => "made-up-$role", 'role' => $role]);
  $passwords[$role] = WP_Application_Passwords::create_new_application_password(
    $id, ['name' => 'tests'])[0];
}
file_put_contents('passwords.json', json_encode($passwords));
"""
_INVALID_BLOCKS = """() => {
  const within = blocks => blocks.flatMap(block => [block, ...within(block.innerBlocks)]);
  return within(wp.data.select('core/block-editor').getBlocks()).slice(0, -1)
    .filter(block => !block.isValid || /html|freeform|missing/.test(block.name))
    .map(block => block.originalContent);
}"""
_STATUSES = {"publish": "live", "future": "scheduled"}


@contextmanager
def start_wordpress():
    require(_SOURCE, "php", "mariadb", "mariadb-install-db")
    port = free_port()
    with ExitStack() as stack:
        # Not under pytest's folder, whose path is too long for a socket.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sayonce-wp-")))
        relay = stack.enter_context(Relay(f"http://127.0.0.1:{port}"))
        stack.enter_context(_mariadb(folder))
        # Some of Debian's links lead to packages that are not needed.
        subprocess.run(["cp", "-rL", _SOURCE, folder / "www"], stderr=subprocess.DEVNULL)
        (folder / "www/wp-config.php").write_text(_CONFIG.format(folder=folder, url=relay.url))
        subprocess.run(["php"], input=_INSTALL, text=True, cwd=folder, check=True)
        php = ["php", "-d", "opcache.enable_cli=1", "-S", f"127.0.0.1:{port}", "-t", folder / "www"]
        stack.enter_context(running(php, folder / "log"))
        eventually(lambda: httpx.get(relay.url, timeout=PATIENCE).is_success, "WordPress")
        yield WordPress(folder, relay)


@contextmanager
def _mariadb(folder):
    own = ["--no-defaults", f"--datadir={folder}/db", f"--user={getpass.getuser()}"]
    fast = ["--innodb-log-file-size=8M", "--innodb-flush-log-at-trx-commit=0"]
    install = ["mariadb-install-db", *own, *fast, "--auth-root-authentication-method=normal"]
    subprocess.run(install, check=True, capture_output=True)
    socket = f"--socket={folder}/db.sock"
    server = [shutil.which("mariadbd", path=_PATH), *own, *fast, socket, "--skip-networking"]
    create = ["mariadb", "--no-defaults", socket, "-uroot", "-e", "CREATE DATABASE wp"]
    with running(server, folder / "log"):
        eventually(lambda: not subprocess.run(create, capture_output=True).returncode, "MariaDB")
        yield


class WordPress:
    def __init__(self, folder, relay):
        self.folder, self.relay, self.url = folder, relay, relay.url
        self.passwords = json.loads((folder / "passwords.json").read_text())
        self.variables = {"BLOG_SECRET": self.passwords["editor"]}
        self.table = {
            "kind": "wordpress",
            "url": self.url,
            "user": "editor",
            "password_env": "BLOG_SECRET",
        }

    def api(self, method, route, body=None, **query):
        self.relay.behind.cookies.clear()  # those of a browser that went through it
        response = self.relay.behind.request(
            method,
            "/",
            params={"rest_route": f"/wp/v2/{route}"} | query,
            json=body,
            auth=("editor", self.passwords["editor"]),
        )
        return response.raise_for_status().json()

    def reset(self):
        self.relay.reset()
        shutil.rmtree(self.folder / "www/wp-content/uploads", ignore_errors=True)
        emptied = ("posts", "postmeta", "term_relationships", "comments")
        statements = [f"DELETE FROM wp_{table}" for table in emptied]
        statements += [f"DELETE FROM wp_{t} WHERE term_id > 1" for t in ("terms", "term_taxonomy")]
        client = ["mariadb", "--no-defaults", f"--socket={self.folder}/db.sock", "-uroot", "wp"]
        subprocess.run([*client, "-e", ";".join(statements)], check=True)

    def posts(self):
        return [
            {
                "id": post["id"],
                "title": unescape(post["title"]["raw"]),
                "slug": post["slug"],
                "status": _STATUSES.get(post["status"], post["status"]),
                "date": datetime.datetime.fromisoformat(f"{post['date_gmt']}Z"),
                "text": post["content"]["raw"],
                "url": post["link"],
            }
            for post in self.api(
                "GET", "posts", context="edit", status="any", orderby="id", order="asc"
            )
        ]

    def images(self):
        return [Path(medium["source_url"]).name for medium in self.api("GET", "media")]

    def page(self, post):
        return httpx.get(post["url"], timeout=PATIENCE).raise_for_status().text

    def add(self, title, slug, marker=""):
        body = {"title": title, "slug": slug, "content": f"Theirs.{marker}", "status": "publish"}
        self.api("POST", "posts", body)

    def replace(self, post, old, new):
        self.api("POST", f"posts/{post['id']}", {"content": post["text"].replace(old, new)})

    def unpublish(self, post):
        self.api("POST", f"posts/{post['id']}", {"status": "draft"})

    def delete(self, post):
        self.api("DELETE", f"posts/{post['id']}")

    def open_editor(self, page, post_id):
        page.request.post(
            f"{self.url}/wp-login.php",
            form={"log": "editor", "pwd": "made-up-editor"},
            max_redirects=0,
        )
        page.goto(f"{self.url}/wp-admin/post.php?post={post_id}&action=edit")
        page.wait_for_function("window.wp?.data?.select('core/block-editor')?.getBlockCount()")

    def invalid_blocks(self, post_id):
        """By WordPress's own editor. Raw HTML counts too, but for the last block: our marker."""
        with browser_page() as page:
            self.open_editor(page, post_id)
            return page.evaluate(_INVALID_BLOCKS)
