"""One short run on a real model, with the prompts as shipped. It shows plumbing, not quality."""

import subprocess
import sys

from scripted import ScriptedServer

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"


def test_the_embedded_model_writes_an_article_and_calls_no_server(sayonce, monkeypatch):
    with ScriptedServer() as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        outcome = sayonce(
            *("write", "How to start composting in a small apartment", "--local-model", MODEL),
            *("--words", 300, "--effort", "quick", "--seed", 1, "--json"),
        )
    record = outcome.json
    assert not server.requests
    assert record["status"] in ("finished", "needs-review")
    assert (record["model"], record["total"]["cost"]) == (MODEL, 0)
    assert 200 <= record["words"] <= 400
    assert outcome.markdown.count("\n## ") >= 2
    assert "compost" in outcome.markdown.split("---\n", 2)[2].lower()
    assert (outcome.folder / "index.html").exists()


def test_the_runtime_leaves_openvino_s_telemetry_unimportable():
    # In a new process, since this one has imported the runtime already.
    code = "import sayonce.runtime; import openvino_telemetry"
    run = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)
    assert "import of openvino_telemetry halted" in run.stderr
