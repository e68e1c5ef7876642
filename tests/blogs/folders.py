"""Hugo, Jekyll and a site of our own, each served under /blog/ once it is built."""

import datetime
import functools
import json
import re
import shutil
import subprocess
import threading
from contextlib import contextmanager
from html import unescape
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import httpx
import yaml

from programs import require

_HUGO_PAGE = """<!doctype html><html lang="en"><meta charset="utf-8"><title>{{ .Title }}</title>
{{ template "_internal/opengraph.html" . }}
<style>body { max-width: 42rem; margin: auto } img { max-width: 100% }</style>
<h1>{{ .Title }}</h1>
{{ with .Params.cover }}<img src="{{ .image }}" alt="{{ .alt }}">{{ end }}
<article>{{ .Content }}</article>"""


class _Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


@contextmanager
def start_folder(kind, folder):
    if kind != "site":
        require(kind)
    handler = functools.partial(_Quiet, directory=folder / "served")
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as http:
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        blog = {"hugo": Hugo, "jekyll": Jekyll, "site": Site}[kind]
        yield blog(folder, f"http://127.0.0.1:{http.server_port}/blog")
        http.shutdown()


class _Folder:
    variables = {}  # noqa: RUF012

    def __init__(self, folder, url):
        self.url, self.served, self.path = url, folder / "served" / "blog", folder / "site"
        self.table = {"kind": type(self).__name__.lower(), "path": str(self.path)}

    def reset(self):
        for folder in (self.path, self.served):
            shutil.rmtree(folder, ignore_errors=True)
        for name, text in self.skeleton().items():
            self.put(name, text)

    def put(self, name, text):
        (self.path / name).parent.mkdir(parents=True, exist_ok=True)
        (self.path / name).write_text(text, "utf-8")

    def images(self):
        files = (file for file in self.path.rglob("*") if file.parent.name != "sized")
        return [file.name for file in files if file.suffix in (".png", ".webp")]

    def page(self, post):
        self.build()
        response = httpx.get(post["url"]).raise_for_status()
        return response.content.decode()

    def replace(self, post, old, new):
        post["id"].write_text(post["text"].replace(old, new), "utf-8")

    def delete(self, post):
        post["id"].unlink()


class _Generator(_Folder):
    def posts(self):
        files = sorted(self.path.rglob("*.md"), key=lambda file: (len(str(file)), file))
        return [self._post(file, file.read_text("utf-8")) for file in files]

    def _post(self, file, text):
        fields = yaml.safe_load(text.split("---\n")[1])
        date = datetime.datetime.fromisoformat(fields.get("date", "2020-01-01T00:00Z"))
        status = "scheduled" if date > datetime.datetime.now(datetime.UTC) else "live"
        return fields | {
            "id": file,
            "status": "draft" if self.hidden in text else status,
            "date": date,
            "text": text,
            "url": f"{self.url}/posts/{fields['slug']}/",
        }

    def add(self, title, slug):
        self.put(self.theirs, f"---\ntitle: {title}\nslug: {slug}\n---\nTheirs.\n")

    def unpublish(self, post):
        self.replace(post, self.shown, self.hidden)

    def build(self):
        built = subprocess.run(self.command(), cwd=self.path, capture_output=True, text=True)
        assert built.returncode == 0, built.stdout + built.stderr


class Hugo(_Generator):
    hidden, shown, theirs = "draft: true", "draft: false", "content/posts/theirs.md"

    def skeleton(self):
        config = f'baseURL = "{self.url}/"\ntimeZone = "America/New_York"\n'
        return {"hugo.toml": config, "layouts/_default/single.html": _HUGO_PAGE}

    def command(self):
        return ["hugo", "--destination", self.served, "--cleanDestinationDir", "--noBuildLock"]


class Jekyll(_Generator):
    hidden, shown, theirs = "published: false", "published: true", "_posts/2020-01-01-theirs.md"

    def skeleton(self):
        config = {
            "title": "Test",
            "url": self.url.removesuffix("/blog"),
            "baseurl": "/blog",
            "permalink": "/posts/:title/",
            "timezone": "America/New_York",
            "theme": "minima",
        }
        return {"_config.yml": yaml.safe_dump(config)}

    def command(self):
        return ["jekyll", "build", "--disable-disk-cache", "--destination", self.served]


class Site(_Folder):
    def __init__(self, folder, url):
        super().__init__(folder, url)
        self.path = self.served
        self.table |= {"path": str(self.path), "url": url, "timezone": "America/New_York"}

    def skeleton(self):
        return {}

    def build(self):
        pass

    def posts(self):
        posts = []
        for file in sorted(self.path.glob("[dp]*/*/index.html"), key=lambda f: (len(str(f)), f)):
            text = file.read_text("utf-8")
            entry = re.search(r'name="sayonce" content="(.*)"', text)
            fields = json.loads(unescape(entry[1])) if entry else {"slug": file.parent.name}
            hidden = re.search(r'noindex" data-status="(\w+)', text)
            posts.append(
                fields
                | {
                    "id": file,
                    "status": hidden[1] if hidden else "live",
                    "date": entry and datetime.datetime.fromisoformat(fields["date"]),
                    "text": text,
                    "url": f"{self.url}/{file.parent.relative_to(self.path)}/",
                }
            )
        return posts

    def add(self, title, slug):
        self.put(f"posts/{slug}/index.html", f"<h1>{title}</h1>Theirs.")

    def unpublish(self, post):
        (self.path / "drafts").mkdir(exist_ok=True)
        post["id"].parent.rename(self.path / "drafts" / post["slug"])
