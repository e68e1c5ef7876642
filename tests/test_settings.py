"""Where settings come from, and what a wrong one says."""

from pathlib import Path

import pytest

from sayonce.settings import load_settings


def test_flags_beat_variables_which_beat_the_file(write, sayonce, monkeypatch):
    Path("sayonce.toml").write_text('out = "from-file"')
    assert write("--plan-only").folder.parent.name == "from-file"
    monkeypatch.setenv("SAYONCE_OUT", "from-variable")
    assert write("--plan-only").folder.parent.name == "from-variable"
    assert write("--plan-only", "--out", "from-flag").folder.parent.name == "from-flag"


def test_a_key_alone_chooses_no_server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-made-up")
    monkeypatch.setenv("SAYONCE_MODEL", "")
    assert load_settings().model is None


def test_asking_for_a_local_model_overrides_a_paid_one(monkeypatch):
    monkeypatch.setenv("SAYONCE_MODEL", "paid")
    assert load_settings(local_model="some/model").model is None


def test_a_file_saved_by_notepad_is_read():
    Path("sayonce.toml").write_bytes('effort = "quick"\r\n'.encode("utf-8-sig"))
    assert load_settings().effort == "quick"


def test_a_tilde_is_the_home_folder_in_every_path():
    Path("sayonce.toml").write_text('out = "~/out"\n[style]\nvoice_samples = ["~/post.md"]')
    settings = load_settings()
    assert settings.out == Path.home() / "out"
    assert settings.style.voice_samples == (Path.home() / "post.md",)


@pytest.mark.parametrize(
    ("toml", "cause"),
    [
        ('efort = "quick"', "did you mean 'effort'?"),
        ("effort = quick", "line 1"),
        ('out = "~drafts"', "home folder of no user"),
        ("concurrency = 0", "concurrency"),
        ("[checks]\nrestatment = false", "did you mean 'restatement'?"),
        ('out = "sayonce.toml"', "--out"),
    ],
)
def test_a_bad_setting_is_named(sayonce, server, toml, cause):
    Path("sayonce.toml").write_text(toml)
    assert cause in sayonce("write", "Bees").error
    assert not server.requests
