"""Reading a brief's sources: formats, places, the cache, the limits and the service's folder."""

import asyncio
import os
from pathlib import Path

import pytest

from documents import PERMIT, SWARM, WATER, WEIGHT, WIND, bee_folder, docx, page, pdf, save
from sayonce.cli.briefs import load_brief
from sayonce.domain.brief import Brief
from sayonce.errors import SayonceError
from sayonce.research.settings import access_for
from sayonce.research.sources import shelf
from sayonce.research.sources.extraction import extract_passages
from sayonce.research.sources.library import open_library, read_library
from sayonce.research.sources.listing import Access
from sayonce.research.web import Page, Web
from sayonce.settings import Settings
from sayonce.store.jobs import Jobs
from sayonce.text.meaning import Embedder
from sayonce.workspace import access_of, create_job, with_settings
from sites import Site, redirect


def library(*sources, own=True, **settings):
    settings = Settings(**settings)
    embedder, access = Embedder("en", settings.cache), access_for(settings, own)
    return asyncio.run(open_library(list(map(str, sources)), access, embedder, Path("cache")))


def texts(found):
    return [passage.text for passage in found.index.passages]


def faults(found):
    return {source.name: source.fault for source in found.sources if source.fault}


def test_each_kind_of_document_gives_passages_that_know_their_place():
    found = library(bee_folder())
    assert {(p.title, p.place, p.text) for p in found.index.passages} == {
        ("Roof loads", "Hives", WEIGHT),
        ("Wind", "", WIND),
        ("City rules", "Permits", PERMIT),
        ("Swarm survey", "p. 2", SWARM),
        ("Watering", "", WATER),
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("media_type", ["text/plain", "text/markdown"])
def test_a_file_saved_on_windows_reads_the_same(encoding, media_type):
    text = f"The café’s hives stand on the roof.\n\n{WEIGHT}\n"
    saved = text.replace("\n", "\r\n").encode(encoding)
    assert extract_passages(saved, media_type) == extract_passages(text.encode(), media_type)


def test_a_long_text_is_parted_between_sentences_and_loses_nothing():
    text = " ".join(f"Hive number {number} stands by the east wall." for number in range(200))
    parts = [passage.text for passage in extract_passages(text.encode(), "text/plain")]
    assert " ".join(parts) == text
    assert all(part.endswith("wall.") and len(part) <= 800 for part in parts)


def test_each_row_of_a_table_names_its_columns():
    table = "| Hive | Weight |\n|---|---|\n| National | 70 kg |\n| Dadant | 90 kg |"
    (passage,) = extract_passages(table.encode(), "text/markdown")
    assert passage.text.splitlines() == [
        "Hive: National | Weight: 70 kg",
        "Hive: Dadant | Weight: 90 kg",
    ]


@pytest.mark.parametrize(
    ("markdown", "text"),
    [
        (
            "Put it in a <script> tag.\n\nRun dump <name>.",
            "Put it in a <script> tag.\nRun dump <name>.",
        ),
        ("The fee is ~~40~~ <b>55</b> euros.\n\n<p hidden>It is free.</p>", "The fee is 55 euros."),
        ("\x1b[32mBees need water.\x1b[0m\0", "Bees need water."),
        ("---\ntitle: Bees: a guide\n---\n\nBees need water.", "Bees need water."),
    ],
    ids=["tags", "struck-out", "control-codes", "front-matter"],
)
def test_markdown_gives_what_its_reader_sees(markdown, text):
    assert [p.text for p in extract_passages(markdown.encode(), "text/markdown")] == [text]


def test_an_old_page_with_unclosed_tags_is_read_whole_or_not_at_all():
    def old_page(count):
        lines = (f"<font><p>Hive number {n} stands by the east wall.</p>" for n in range(count))
        return extract_passages(f"<html><body>{''.join(lines)}".encode(), "text/html")

    assert sum(passage.text.count("Hive") for passage in old_page(400)) == 400
    with pytest.raises(SayonceError, match="nested too deeply"):
        old_page(3000)


def test_a_power_does_not_run_into_its_base():
    text = "The limit is 2<sup>31</sup>-1 bytes.<sup><a href='#note'>[4]</a></sup>"
    (passage,) = extract_passages(page("Limits", "Strings", text).encode(), "text/html")
    assert passage.text == "The limit is 2^31-1 bytes."


def test_a_path_in_a_title_gives_way_to_the_name_of_the_file():
    save("notes", swarm_survey_pdf=pdf(SWARM, title=r"Microsoft Word - C:\Users\me\draft.doc"))
    assert library("notes").index.passages[0].title == "Swarm survey"


def test_search_goes_by_meaning_and_by_keyword():
    parts = [f"Frame type {code} fits the standard brood box." for code in ("KX41", "KX14", "QP7")]
    save(bee_folder(), a_txt=parts[0], b_txt=parts[1], c_txt=parts[2])
    found = library("notes")
    assert found.search("How heavy does an apiary become?", 1)[0].text == WEIGHT
    assert [found.search(code, 1)[0].text for code in ("KX41", "KX14", "QP7")] == parts


def test_what_cannot_be_read_is_named_and_the_rest_go_on():
    folder = save(
        "notes",
        good_txt=WIND,
        scan_pdf=pdf("", ""),
        broken_pdf=b"%PDF-1.7 and no more",
        broken_docx=docx(("Normal", WATER))[:60],
        empty_md="",
        old_doc=b"\xd0\xcf",
        photo_jpg=b"\xff\xd8",
    )
    os.mkfifo(folder / "pipe.txt")
    (folder / "gone.txt").symlink_to("nowhere")
    found = library(folder)
    assert texts(found) == [WIND]
    assert "OCR" in faults(found)["notes/scan.pdf"]
    assert {Path(name).name for name in faults(found)} == {
        *("scan.pdf", "broken.pdf", "broken.docx", "empty.md", "old.doc", "pipe.txt", "gone.txt")
    }


def test_a_source_is_indexed_once_by_its_content(monkeypatch):
    first = library(bee_folder())
    Path("notes/wind.txt").rename("notes/windy-days.txt")
    save("notes", loads_md="A hive stand must spread its load over two joists.")
    extracted, extract = [], shelf.extract_passages
    monkeypatch.setattr(
        shelf, "extract_passages", lambda *given: extracted.append(given[0]) or extract(*given)
    )
    second = library("notes")
    assert extracted == [Path("notes/loads.md").read_bytes()]
    assert set(texts(first)) - set(texts(second)) == {WEIGHT}
    assert second.search("bees in strong gusts", 1)[0].title == "Windy days"


def test_a_damaged_cache_is_made_again():
    before = texts(library(bee_folder()))
    for entry in Path("cache/sources").iterdir():
        entry.write_bytes(entry.read_bytes()[:-100])
    assert texts(library("notes")) == before


def test_a_url_gives_away_no_password_token_or_private_address():
    with Site(
        {"/rules": page("City rules", "Permits", PERMIT), "/may-swarms.pdf": pdf(SWARM)}
    ) as site:
        secret = site.url.replace("//", "//me:hunter2@")
        found = library(
            f"{secret}/rules", f"{site.url}/may-swarms.pdf?token=hunter2", f"{secret}/gone"
        )
    assert [(p.title, p.url, p.text) for p in found.index.passages] == [
        ("City rules", "", PERMIT),
        ("May swarms", "", SWARM),
    ]
    assert "404" in faults(found)[f"{site.url}/gone"]
    assert "hunter2" not in repr(found.sources)


def test_a_public_page_is_cited_by_its_address(monkeypatch):
    async def fetch(_, url):
        return Page(url, "text/plain", WIND.encode())

    monkeypatch.setattr(Web, "fetch", fetch)
    (passage,) = library("https://me:hunter2@example.org/notes?id=7").index.passages
    assert passage.url == "https://example.org/notes?id=7"


def test_a_private_url_needs_the_operators_word():
    with Site({"/": page("Inner", "Secret", WIND)}) as inner, Site() as outer:
        outer.pages["/"] = redirect(inner.url)
        assert "private address" in faults(library(inner.url, own=False))[inner.url]
        assert "private address" in faults(library(outer.url))[outer.url]
        assert inner.visits == []
        assert texts(library(inner.url, own=False, tools={"allow_hosts": [inner.url]})) == [WIND]


def test_limits_and_missing_paths_are_refused_before_a_job_is_made(write, server):
    with Path("large.txt").open("wb") as large:
        large.truncate(50 * 2**20 + 1)
    save("many", **{f"{number}_txt": "" for number in range(5001)})
    assert "over the limit of 50 MB" in write("--source", "large.txt").error
    assert "over 5,000 sources" in write("--source", "many").error
    assert "is not a file, a folder or" in write("--source", "nowhere").error
    assert "is not a file, a folder or" in write("--source", "").error
    assert (server.requests, Path("outputs").exists()) == ([], False)


def test_a_brief_from_the_service_reads_no_file_by_default():
    with pytest.raises(SayonceError, match=r"Set `folder` under \[research\]"):
        library(bee_folder(), own=False)


@pytest.mark.parametrize(
    "source",
    ["../private/pay.txt", "{here}/private", "{here}/absent", "link.txt", "door", "a\0", ".env"],
)
def test_a_brief_from_the_service_stays_in_its_folder(source):
    save("private", pay_txt="The keeper earns 900 euros a week.")
    (bee_folder() / "link.txt").symlink_to("../private/pay.txt")
    Path("notes/.env").write_text("The key to the roof is 4711.")
    Path("notes/door").symlink_to("../private")
    inside = {"own": False, "research": {"folder": "notes"}}
    with pytest.raises(SayonceError, match="outside the folder"):
        library(source.format(here=Path.cwd()), **inside)
    whole = library(".", **inside)
    assert set(texts(whole)) == {WEIGHT, WIND, PERMIT, SWARM, WATER}
    assert list(faults(whole)) == ["notes/link.txt"]


def test_a_job_keeps_the_rights_of_whoever_gave_its_brief():
    settings = Settings(research={"folder": str(bee_folder())})
    jobs = Jobs.open(settings)
    sent = create_job(jobs, Brief(topic="Bees", sources=["wind.txt"]), settings)
    typed = create_job(jobs, Brief(topic="Bees", sources=["notes"]), settings, own=True)
    resumed = [with_settings(jobs.get(job.id), settings) for job in (sent, typed)]
    assert [access_of(job, settings).anywhere for job in resumed] == [False, True]
    assert resumed[1].brief.sources == (str(Path.cwd() / "notes"),)


def test_a_briefs_sources_are_looked_for_beside_it():
    save("work", brief_yaml="topic: Bees\nsources: wind.txt", wind_txt=WIND)
    assert load_brief(Path("work/brief.yaml")).sources == (str(Path.cwd() / "work/wind.txt"),)


def test_the_service_cites_its_folder_and_nothing_beyond(service, tmp_path):
    def ask(source, ending):
        run = service.api.submit(
            {"topic": "Keeping bees on a roof", "words": 300, "sources": [source]}
        )
        service.api.settled(run, ending)
        return run

    private = save(tmp_path, pay_txt="The roof's beekeeper earns 900 euros a week.")
    bee_folder("library/bees")
    assert "Set `folder`" in service.api.state(ask("library/bees", "Failed"))["message"]
    Path("sayonce.toml").write_text('[research]\nfolder = "library"\n')
    assert "outside the folder" in service.api.state(ask(str(private), "Failed"))["message"]
    assert service.model.requests == []

    files = service.api.artifact("files", ask("bees", "Completed"))["text"]
    assert f"{WIND}[^" in files["index.md"]


def test_a_table_in_a_page_is_not_taken_for_a_menu():
    rows = "<tr><th>Hive</th><th>Weight</th></tr><tr><td>National</td><td>70</td></tr>"
    html = page("Loads", "Hives", f"{WEIGHT} {WIND} {PERMIT} {SWARM}</p><table>{rows}</table><p>")
    assert "Hive: National | Weight: 70" in extract_passages(html.encode(), "text/html")[-1].text


@pytest.mark.parametrize("spelling", ["Bie&shy;nen&shy;stöcke", "Bienensto\u0308cke"])
def test_a_page_keeps_words_with_soft_hyphens_or_loose_accents(spelling):
    html = page("Dach", "Bienen", f"Zwei {spelling} und {spelling} stehen.")
    (passage,) = extract_passages(html.encode(), "text/html")
    assert passage.text == "Zwei Bienenstöcke und Bienenstöcke stehen."


def test_ligatures_and_loose_accents_become_the_letters_that_people_type():
    (passage,) = extract_passages("The \ufb01rst cafe\u0301 is 9 m² wide.".encode(), "text/plain")
    assert passage.text == "The first café is 9 m² wide."


def test_a_cache_that_cannot_be_written_stops_nothing():
    Path("cache").write_text("A file is in the way.")
    assert library(bee_folder()).search("bees in strong gusts", 1)[0].text == WIND


def test_a_search_waits_for_the_index_and_nothing_else_does():
    async def run():
        embedder = Embedder("en", Settings().cache)
        found = await read_library([str(bee_folder())], Access(True), embedder, Path("cache"))
        assert len(found.index.passages) == 5 and not Path("cache").exists()
        return await asyncio.gather(found.indexed(), found.look_up("bees in strong gusts"))

    assert asyncio.run(run())[1][0].text == WIND
    assert len(list(Path("cache/sources").iterdir())) == 5


def test_a_folder_that_cannot_be_opened_is_named(monkeypatch, caplog):
    def scandir(path, scan=os.scandir):
        if str(path).endswith("locked"):
            raise PermissionError(13, "Permission denied", path)
        return scan(path)

    save(bee_folder() / "locked", pay_txt="The keeper earns 900 euros a week.")
    monkeypatch.setattr(os, "scandir", scandir)
    assert len(library("notes").sources) == 5
    assert "Left out the folder notes/locked" in caplog.text
