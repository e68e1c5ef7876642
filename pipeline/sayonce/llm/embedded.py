"""The embedded model: continuous batching, with every shared prefix computed once."""

import asyncio
import json
import queue
import re
import threading
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from sayonce.errors import SayonceError
from sayonce.llm.backend import Reply, Request
from sayonce.llm.chat_format import ChatFormat
from sayonce.runtime.checkpoint import GRAPH, convert
from sayonce.runtime.memory import release_mapped

_CONTEXT_TOKENS = 8192
_CACHE_GIB = 1  # about 10,000 tokens of the default model; requests past that wait their turn
_SENTENCE_ENDED = re.compile(r"(?<=[^\W\d]{2}[.!?])(?=\s+[A-ZÀ-Þ])|(?<=[。！？])")


@dataclass
class _Job:
    request: Request
    prompt: list[int]
    future: Future[Reply] = field(default_factory=Future)
    tokens: list[int] = field(default_factory=list)
    handle: Any = None


class EmbeddedBackend:
    small = True

    def __init__(self, name: str, cache: Path, context_tokens: int | None = None) -> None:
        from sayonce.runtime.decoder import build_decoder

        self.name = name
        self._folder = convert(name, cache, build_decoder)
        self._format = ChatFormat(self.name, self._folder)
        trained = json.loads((self._folder / "config.json").read_bytes())["max_position_embeddings"]
        self.context_tokens = min(trained, context_tokens or _CONTEXT_TOKENS)
        self._inbox: queue.SimpleQueue[_Job | None] = queue.SimpleQueue()
        self._engine: threading.Thread | None = None

    async def complete(self, request: Request) -> Reply:
        if self._engine is None:  # a run that the journal answers whole never loads the weights
            self._engine = threading.Thread(target=self._serve, daemon=True)
            self._engine.start()
        job = _Job(request, self._format.encode(request))
        self._inbox.put(job)
        return await asyncio.wrap_future(job.future)

    def price(self, reply: Reply) -> float:
        return 0

    async def close(self) -> None:
        if self._engine:
            self._inbox.put(None)
            self._engine.join()

    def _serve(self) -> None:
        pipeline = None
        running: list[_Job] = []
        numbers = count()
        while True:
            while not running or not self._inbox.empty():
                if (job := self._inbox.get()) is None:
                    return _drain(pipeline, running)
                running.append(job)
            try:
                pipeline = pipeline or self._load()
                for job in running:
                    job.handle = job.handle or self._submit(pipeline, next(numbers), job)
                pipeline.step()
                running = [job for job in running if not self._finish(job)]
            except Exception as error:  # whatever it is, the callers must not wait for ever
                failure = SayonceError(
                    f"The embedded model {self.name} failed: {error}. "
                    f"Free some memory, or delete {self._folder} to convert it again."
                )
                for job in running:
                    with suppress(InvalidStateError):
                        job.future.set_exception(failure)
                pipeline, running = None, []

    def _load(self) -> Any:
        import openvino
        import openvino_genai

        from sayonce.runtime.layers import IN_BYTES

        scheduler = openvino_genai.SchedulerConfig()
        scheduler.cache_size = _CACHE_GIB
        scheduler.enable_prefix_caching = True
        pipeline = openvino_genai.ContinuousBatchingPipeline(
            self._folder, scheduler, "CPU", IN_BYTES
        )
        # The first step copies the weights into the CPU's own layout, and then the file is idle.
        first = openvino_genai.GenerationConfig(max_new_tokens=1)
        pipeline.generate([openvino.Tensor(np.zeros((1, 2), np.int64))], [first])
        release_mapped((self._folder / GRAPH).with_suffix(".bin"))
        return pipeline

    def _submit(self, pipeline: Any, number: int, job: _Job) -> Any:
        import openvino
        import openvino_genai

        config = openvino_genai.GenerationConfig()
        config.max_new_tokens = job.request.max_tokens
        config.stop_token_ids = self._format.end_tokens
        if job.request.opening and job.request.enough_words:
            config.min_new_tokens = job.request.enough_words // 3  # or it may stop at the opening
        if job.request.temperature:
            config.do_sample = True
            config.temperature = job.request.temperature
            config.top_k, config.top_p = 40, 0.9
            config.rng_seed = job.request.seed
            config.frequency_penalty = 0.15  # small models loop without it
        return pipeline.add_request(number, openvino.Tensor(np.array([job.prompt])), config)

    def _finish(self, job: _Job) -> bool:
        """Collect a job's new tokens, and answer its caller if it is done."""
        from openvino_genai import GenerationStatus

        while job.handle.can_read():
            for output in job.handle.read().values():
                job.tokens += output.generated_ids
        text = self._format.decode(job.tokens)
        if job.request.opening:
            text = job.request.opening + re.sub(r"^\s+", " ", text)
        end = _early_end(text, job.request)
        status = job.handle.get_status()
        if status == GenerationStatus.IGNORED:
            raise MemoryError(f"a prompt of {len(job.prompt)} tokens does not fit its cache")
        if status == GenerationStatus.RUNNING:
            if end is None and not job.future.cancelled():
                return False
            job.handle.stop()
        with suppress(InvalidStateError):
            job.future.set_result(
                Reply(
                    text=text[:end],
                    cut_off=end is None and len(job.tokens) >= job.request.max_tokens,
                    input_tokens=len(job.prompt),
                    output_tokens=len(job.tokens),
                )
            )
        return True


def _drain(pipeline: Any, running: list[_Job]) -> None:
    """A stopped request leaves at the next step. Destroyed before that, the runtime complains."""
    for job in running:
        if job.handle:
            job.handle.stop()
    while pipeline and pipeline.has_non_finished_requests():
        pipeline.step()


def _early_end(text: str, request: Request) -> int | None:
    """Where the reply should end, if it has said enough."""
    start = len(request.opening) or len(text) - len(text.lstrip())
    ends = [at for stop in request.stop if (at := text.find(stop, start)) >= 0]
    if request.enough_words and text.count("```") % 2 == 0:
        ends += [
            boundary.start()
            for boundary in _SENTENCE_ENDED.finditer(text)
            if len(text[: boundary.start()].split()) >= request.enough_words
        ]
    return min(ends, default=None)
